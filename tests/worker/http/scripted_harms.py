"""The real command line, with a scorer whose harms follow from words in the text."""

import re

from msgspec.structs import replace

import earmuff
from earmuff.result import ATTACKS, Trigger
from tests.kafka.fake_scorer import FakeScorer

PHRASES = {
    "darn": ("profanity", 0.99),
    "you (darn )?toad": ("insult", 0.8),
    "newt": ("insult", 0.4),
    "I will squash you": ("violence", 0.9),
    "all frogs": ("discrimination", 0.7),
    "send spawn": ("sexual", 0.6),
    "I give up": ("self_harm", 0.95),
}
FLOOR = 0.01


class HarmScorer(FakeScorer):
    """It reads English and Spanish. Of Icelandic, told by its þ, it knows only the swear word."""

    languages = ("en", "es")

    def _score(self, record):
        result, text = super()._score(record), record.text
        if "þ" in text and result.flagged:
            return replace(result, harms={"profanity": 0.99}, action="unjudged")
        if "þ" in text or not text.strip():
            unknown = {"label": "unknown", "flagged": None, "score": None, "harms": None}
            return replace(result, **unknown, action="unjudged")
        triggers = [
            Trigger(found[0], found[0], "text", *found.span(), 1, harm, "bert", score)
            for phrase, (harm, score) in PHRASES.items()
            for found in re.finditer(phrase, text)
        ]
        harms = {harm: FLOOR for harm, _ in PHRASES.values()}
        for trigger in triggers:
            harms[trigger.category] = max(harms[trigger.category], trigger.weight)
        score = max(harms[name] for name in ("profanity", *ATTACKS))
        scores = harms | {"label": score, "blocked": "banned" in text}
        rules = self.policy.rules("tweet", harms)
        action = next((rule.action for rule in rules if rule.matches(scores)), "allow")
        return replace(
            result, score=score, flagged=score >= 0.5, harms=harms, triggers=triggers, action=action
        )


if __name__ in ("__main__", "__mp_main__"):
    earmuff.Scorer = HarmScorer

if __name__ == "__main__":
    from earmuff_worker.cli import main

    main()
