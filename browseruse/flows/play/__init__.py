"""Playing a flow's steps and checking what follows each."""
