"""An earlier name of `browseruse.reporting`, kept for programs that import it."""
