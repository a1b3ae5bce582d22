"""Levels of detail in a scene: what each view asks for, and which level each node draws."""
