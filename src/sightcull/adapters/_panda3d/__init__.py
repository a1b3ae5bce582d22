"""All that knows the ways of Panda3D's scene graph."""
