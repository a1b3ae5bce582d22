"""The columns that hold every node: ids, topology and dirty marks."""
