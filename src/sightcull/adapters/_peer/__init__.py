"""What the cullers of other libraries' scenes share."""
