"""The 2D nodes, and the order of a 2D frame."""
