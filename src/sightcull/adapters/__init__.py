"""Working with other libraries. Each module here is public, and needs the extra of its name.

`pygame` draws sightcull's 2D frames. `pygfx` and `panda3d` cull those libraries' own scenes.
"""
