"""Tilesets, the layouts of cells, and the sparse grids that tile layers draw."""
