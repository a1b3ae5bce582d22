"""Programs that write the API reference and the pinned signatures. Run them from the repository's root."""
