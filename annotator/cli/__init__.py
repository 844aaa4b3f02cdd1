"""Commands: parse, call the study, print."""
