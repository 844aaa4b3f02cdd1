"""The study's database, and readers for users' files."""
