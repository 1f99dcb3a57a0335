"""Passwords and tokens."""

import os
from pathlib import Path


def read_secret(file: Path | None, variable: str) -> str | None:
    """Never an option's value, which other users of the machine could read."""
    return file.read_text().rstrip("\r\n") if file else os.environ.get(variable)
