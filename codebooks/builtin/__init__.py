"""The built-in codebooks, one file each."""
