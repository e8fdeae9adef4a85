"""What every command does around its own work: checking options, saving and loading."""
