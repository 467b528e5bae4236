"""A model that the analyst trained elsewhere."""
