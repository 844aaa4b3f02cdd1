"""The vocabulary: items, questions, labels and codebook files; and the few helpers that every layer needs."""
