"""Labelling in a browser: a server that starts one process for each rater who opens their link."""
