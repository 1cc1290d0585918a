"""The tools that need both a recorder and a player: `read_list` and `for_each`."""
