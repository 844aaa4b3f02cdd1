"""Colleagues by file: making a packet, labelling in it, and merging it."""
