"""The web page of `sightcull profile --report`. Its HTML, CSS and JavaScript are in `web`."""
