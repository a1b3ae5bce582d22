"""Framing, touring and steering in 3D."""
