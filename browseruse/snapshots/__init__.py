"""A page as text for a model, and the masks that hide secrets in screenshots."""
