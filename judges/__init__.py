"""From an item and a codebook to a verdict."""
