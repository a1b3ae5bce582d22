"""Maps of Quake, Quake 2 and Quake 3, and the folders and archives that hold them."""
