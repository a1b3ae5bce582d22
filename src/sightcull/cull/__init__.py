"""Deciding which boxes a view can see."""
