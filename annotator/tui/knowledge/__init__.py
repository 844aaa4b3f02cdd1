"""The Knowledge screen and what it opens."""
