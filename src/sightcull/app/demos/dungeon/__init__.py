"""The generated scene `demo:dungeon`."""
