"""Scoring over HTTP, and the probes."""
