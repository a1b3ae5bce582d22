"""Nodes, their tree, and the order of a frame."""
