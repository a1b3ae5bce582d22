"""Drawing frames with other libraries. Each module here is public, and needs the extra of its name."""
