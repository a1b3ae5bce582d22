"""Meshes, materials, textures and the format-neutral document."""
