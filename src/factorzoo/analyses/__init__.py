"""The public functions: each reads its inputs, calls the numeric code and returns a result."""
