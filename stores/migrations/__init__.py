"""Alembic migrations of the study's database."""
