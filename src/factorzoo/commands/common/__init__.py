"""What the analyses share: checking, recording, saving and reading."""
