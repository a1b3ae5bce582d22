"""Levels of detail from a source model."""
