"""Judges that need no model and no download: what an LLM has to beat."""
