"""One package per command, each with the same file names. No statistics belong here."""
