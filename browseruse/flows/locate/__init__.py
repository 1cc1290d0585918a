"""Finding the elements and values that a flow describes. Recording and playing both use this."""
