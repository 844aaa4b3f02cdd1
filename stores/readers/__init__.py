"""Users' files as plain rows."""
