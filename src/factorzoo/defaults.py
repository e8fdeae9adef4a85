"""Defaults that the functions and the command line share. Import nothing heavy here."""

Q = 0.2
MAX_SIZE = 6
TRAIN_SHARE = 0.25
MAX_GROUPS = 20_000_000_000
MIN_PREMIUM = 0.1
SEED = 0
