"""Bytes and files to mappings."""
