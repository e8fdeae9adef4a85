"""The tables of a base-rate run, cut from its study."""
