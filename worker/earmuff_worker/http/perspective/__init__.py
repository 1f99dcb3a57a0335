"""The Perspective API: its requests, and a result as its reply."""
