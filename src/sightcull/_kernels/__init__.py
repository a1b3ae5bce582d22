"""Compiled loops over arrays. They release the GIL and trust their callers to have checked the input."""
