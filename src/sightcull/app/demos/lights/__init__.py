"""The generated scene `demo:lights`."""
