"""Formats, headers, numbers, dates, archives and downloads: any input as a table."""
