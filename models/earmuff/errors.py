"""Failures that a user can act on. Each message is one line and holds none of the scored text."""

from collections.abc import Iterator
from contextlib import contextmanager


class EarmuffError(Exception):
    """Base of every expected failure; the command line prints these without a traceback."""


class BundleError(EarmuffError):
    """A bundle is missing, damaged, too new, or lacks the profile asked for."""


class PolicyError(EarmuffError):
    """A policy file cannot be used."""


class DeviceError(EarmuffError):
    """The device asked for is not there."""


class MissingExtraError(EarmuffError):
    """The install leaves out a package that is needed."""


class InputError(EarmuffError):
    """A whole file or data set cannot be used."""


class RecordError(EarmuffError):
    """One record cannot be read. `cause` is a short code from a fixed set, fit for a metric label."""

    def __init__(self, cause: str, message: str) -> None:
        super().__init__(cause, message)
        self.cause = cause
        self.message = message

    def __str__(self) -> str:
        return self.message


@contextmanager
def needing_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wraps the imports that only an extra can satisfy."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'{purpose} needs {error.name}: run pip install ".[{extra}]" in earmuff\'s folder'
        ) from None
