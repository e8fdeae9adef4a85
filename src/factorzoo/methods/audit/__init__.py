"""Whether the best of many trials is luck."""
