"""The reader of glTF 2.0 and GLB. `reader` is the way in."""
