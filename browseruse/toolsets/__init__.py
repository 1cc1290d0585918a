"""The tools beyond the browser's: the user's functions, and the named sets."""
