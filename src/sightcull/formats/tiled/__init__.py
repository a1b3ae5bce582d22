"""Maps and worlds of the Tiled editor, as XML or JSON."""
