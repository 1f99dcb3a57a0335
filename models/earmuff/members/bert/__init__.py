"""The small BERT."""
