"""Our tools, served over the Model Context Protocol."""
