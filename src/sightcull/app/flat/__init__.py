"""Framing, touring and steering in 2D."""
