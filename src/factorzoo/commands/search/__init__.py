"""`search`: scores for a mining loop, with a holdout that stays sealed."""
