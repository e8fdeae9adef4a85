"""The report's tables. One that has no rows is not shown."""
