"""What each stage of a frame costs and saves, for `sightcull profile`."""
