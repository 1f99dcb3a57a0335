"""Failures of the service. Like the library's, each message is one line without users' text."""

from earmuff.errors import EarmuffError


class SettingError(EarmuffError):
    """An option cannot be used."""


class BrokerError(EarmuffError):
    """The cluster refused something."""


class UnreachableError(BrokerError):
    """No broker answered; one may later."""


class ScoringError(EarmuffError):
    """Scoring fails whatever the record."""


class ProcessLostError(ScoringError):
    """A scoring process died or hung on this job, and was replaced. Other jobs can go on."""

    def __init__(self, cause: str, message: str) -> None:
        super().__init__(message)
        self.cause = cause


class StallError(EarmuffError):
    """The worker has waited too long for something."""


class RegistryError(EarmuffError):
    """The Schema Registry refused something. It is never a record's fault."""


class RegistryUnreachableError(RegistryError):
    """The Schema Registry did not answer; it may later."""
