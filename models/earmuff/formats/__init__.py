"""Bytes and files to rows, for `earmuff.records` to decode."""
