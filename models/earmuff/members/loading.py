"""Builds a member from its entry in a manifest."""

from pathlib import Path

from earmuff.bundle.manifest import BertSpec, HubSpec, LinearSpec, MemberSpec, TdsSpec
from earmuff.errors import BundleError
from earmuff.members.bert.member import Bert
from earmuff.members.device import Runtime
from earmuff.members.linear.member import Linear
from earmuff.members.member import Member
from earmuff.members.tds.member import Tds
from earmuff.reading.reader import Reader


def load_member(spec: MemberSpec, folder: Path, reader: Reader, runtime: Runtime) -> Member:
    match spec:
        case LinearSpec():
            return Linear(spec, folder)
        case TdsSpec():
            return Tds(spec, folder)
        case BertSpec():
            return Bert(spec, folder, reader.vocabulary, runtime)
        case HubSpec():
            try:
                from earmuff.members.hub.member import Hub

                return Hub(spec, folder, reader.spellings, runtime)
            except ModuleNotFoundError as error:
                raise BundleError(f"{spec.name} needs {error.name}, which this install leaves out") from None
