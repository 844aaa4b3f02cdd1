"""Blocks of one judge's verdicts, accepted or rejected by auditing a sample."""
