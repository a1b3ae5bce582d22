"""The generated scene `demo:crowd`."""
