"""The few series that span the rest of a zoo."""
