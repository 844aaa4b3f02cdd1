"""The screens for judge blocks."""
