"""All that knows the inside of pygfx."""
