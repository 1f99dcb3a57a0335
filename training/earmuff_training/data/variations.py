"""New texts made from given ones, so that a small model meets many more than anyone could label."""

import random
import re
from collections import defaultdict

from msgspec.structs import replace

from earmuff_training.data.example import Example

_HARMLESS_BELOW = 0.25
_MOST_WORDS_CROSSED = 40
_WORD = re.compile(r"[^\W\d_]{3,}")
_LEET = str.maketrans("aeios", "43105")


def crossed(examples: list[Example], count: int, chance: random.Random) -> list[Example]:
    """The start of one text and the end of another, joined at a word that they share. They have no labels.

    "I will find my keys" and "we find you" can give "I will find you".
    """
    texts = [words for example in examples if 1 < len(words := example.text.split()) <= _MOST_WORDS_CROSSED]
    places: dict[str, list[tuple[list[str], int]]] = defaultdict(list)
    for words in texts:
        for place, word in enumerate(words):
            places[word.lower()].append((words, place))
    made: dict[str, None] = {}
    for words in chance.choices(texts, k=count) if texts else ():
        place = chance.randrange(1, len(words))
        other, its_place = chance.choice(places[words[place].lower()])
        made[" ".join(words[:place] + other[its_place:])] = None
    given = {" ".join(words) for words in texts}
    return [Example(text) for text in made if text not in given]


def joined(examples: list[Example], size: int, chance: random.Random) -> list[Example]:
    """Harmless texts in a row, every other time with a harmful one among them. Each score is the highest."""
    worst = [max(example.scores.values(), default=0) for example in examples]
    harmless = [example for example, score in zip(examples, worst, strict=True) if score < _HARMLESS_BELOW]
    harmful = [example for example, score in zip(examples, worst, strict=True) if score >= 0.5]
    chance.shuffle(harmless)
    paragraphs = []
    for number in range(len(harmless) // size):
        group = harmless[number * size : (number + 1) * size]
        if number % 2 and harmful:
            group[chance.randrange(size)] = chance.choice(harmful)
        parts = [example.scores for example in group]
        scores = {
            name: max(part[name] for part in parts) for name in parts[0] if all(name in p for p in parts)
        }
        paragraphs.append(Example("\n".join(example.text for example in group)).with_scores(scores))
    return paragraphs


def beside(example: Example, sentence: str, before: bool) -> Example:
    """The example with a harmless sentence before or after it, and all its labels as they were."""
    if not before:
        return replace(example, text=f"{_closed(example.text)} {sentence}")
    opening = f"{_closed(sentence)} "
    spans = example.spans and tuple(
        (start + len(opening), end + len(opening)) for start, end in example.spans
    )
    return replace(example, text=opening + example.text, spans=spans)


def mistyped(example: Example, chance: random.Random) -> Example:
    """The example with one word misspelled, disguised or run into the next."""
    words = list(_WORD.finditer(example.text))
    if not words:
        return example
    found = chance.choice(words)
    word, rest, at = found[0], example.text[found.end() :], chance.randrange(1, len(found[0]) - 1)
    ending = chance.choice(
        [
            word[:at] + word[at + 1 :] + rest,
            word[:at] + word[at] * 3 + word[at + 1 :] + rest,
            word[:at] + word[at + 1] + word[at] + word[at + 2 :] + rest,
            word[:at] + word[at:].translate(_LEET) + rest,
            word[:at] + "*" + word[at + 1 :] + rest,
            word + rest.lstrip(),
        ]
    )
    return replace(example, text=example.text[: found.start()] + ending, spans=None)


def _closed(sentence: str) -> str:
    return sentence + "." if sentence[-1:].isalnum() else sentence
