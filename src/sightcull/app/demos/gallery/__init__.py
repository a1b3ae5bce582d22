"""The generated scene `demo:gallery`."""
