"""Files and frames to checked, month-aligned data: the only place that knows a format."""
