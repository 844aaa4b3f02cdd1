"""Keeping a study's judges, and running them."""
