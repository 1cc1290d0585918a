"""An earlier home of the demo's scenarios, kept for programs that import it."""
