"""Download the files behind short names."""
