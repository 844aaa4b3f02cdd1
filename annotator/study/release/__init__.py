"""Gold releases: choosing the rows, checking them and writing them out."""
