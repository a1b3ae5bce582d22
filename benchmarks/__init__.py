"""Speed and memory beside the peers. Run `make bench`; docs/performance.md has the method."""
