"""The few series that span a zoo."""
