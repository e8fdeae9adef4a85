"""Array tools that several methods share."""
