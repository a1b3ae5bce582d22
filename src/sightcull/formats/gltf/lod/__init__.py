"""MSFT_lod: nodes and materials with levels of detail, as ladders that a scene streams."""
