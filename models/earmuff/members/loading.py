"""Builds a member from its entry in a manifest."""

from pathlib import Path

from earmuff.errors import needing_extra
from earmuff.members.bert.member import Bert
from earmuff.members.device import Runtime
from earmuff.members.linear.member import Linear
from earmuff.members.member import Member
from earmuff.members.specs import BertSpec, HubSpec, LinearSpec, MemberSpec, TdsSpec
from earmuff.members.tds.member import Tds
from earmuff.text.vocabulary import Vocabulary


def load_member(spec: MemberSpec, folder: Path, vocabulary: Vocabulary, runtime: Runtime) -> Member:
    match spec:
        case LinearSpec():
            return Linear(spec, folder)
        case TdsSpec():
            return Tds(spec, folder)
        case BertSpec():
            return Bert(spec, folder, vocabulary, runtime)
        case HubSpec():
            with needing_extra("gpu", f"a profile with {spec.name}"):
                from earmuff.members.hub.member import Hub

                return Hub(spec, folder, runtime)
