"""A window on a scene, with controls and tools that show the culling at work."""
