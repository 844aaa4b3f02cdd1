"""Bringing files into a study: streamed, all or nothing, and harmless to repeat."""
