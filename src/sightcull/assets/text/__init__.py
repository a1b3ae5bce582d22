"""Text as a figure: fonts, glyph atlases, and the setting of lines."""
