"""Vectors, transforms, bounds, planes and views."""
