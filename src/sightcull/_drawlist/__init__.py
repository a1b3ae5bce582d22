"""The data that deciding hands to drawing."""
