"""Camera textures: cameras whose pictures lie on surfaces in other pictures."""
