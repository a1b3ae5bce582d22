"""Animators, and models that are skinned or morphed."""
