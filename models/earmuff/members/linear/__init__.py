"""Linear models on words."""
