"""The parts of `demo:sprites`."""
