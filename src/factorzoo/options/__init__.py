"""Each option's default, rule and help. Import nothing heavy here."""
