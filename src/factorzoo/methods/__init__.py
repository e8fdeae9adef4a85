"""The mathematics, by subject. It takes arrays, and knows no files, flags or printing."""
