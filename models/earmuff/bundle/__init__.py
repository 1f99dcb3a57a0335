"""Trained models at rest: the format, opening it, and the shipped weights."""
