"""The generated scene `demo:city`."""
