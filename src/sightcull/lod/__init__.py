"""Choosing levels of detail under a memory budget, and streaming them."""
