"""The vocabulary: items, questions, labels and codebook files."""
