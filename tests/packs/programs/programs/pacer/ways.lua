return { opposite = { east = "west", west = "east" } }
