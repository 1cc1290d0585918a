"""The tools that a model can call, and the registry that offers them."""
