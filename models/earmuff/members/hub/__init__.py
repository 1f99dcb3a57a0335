"""Hugging Face models, by name."""
