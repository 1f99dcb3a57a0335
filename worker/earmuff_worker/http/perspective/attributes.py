"""Perspective's attributes, in terms of earmuff's scores."""

from typing import Final

from earmuff.result import LABEL
from earmuff_worker.http.formulas import formula

_ATTRIBUTES: Final = {
    "TOXICITY": formula(LABEL),
    "SEVERE_TOXICITY": formula("violence or discrimination or insult and profanity"),
    "INSULT": formula("insult"),
    "PROFANITY": formula("profanity"),
    "THREAT": formula("violence"),
    "IDENTITY_ATTACK": formula("discrimination"),
    "SEXUALLY_EXPLICIT": formula("sexual"),
}
# For years, the only names under which some of them served other languages than English.
ATTRIBUTES: Final = _ATTRIBUTES | {f"{name}_EXPERIMENTAL": groups for name, groups in _ATTRIBUTES.items()}
