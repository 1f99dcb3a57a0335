"""The data sets in languages other than English.

A public set keeps its name: "offendes/dev". A set of several languages is also there for one language alone:
"written-languages/dev" has them all, and "written-languages/es/dev" the Spanish posts.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, Final

from earmuff.lexicon.entries import parse_lexicon
from earmuff.text.words import JOINER
from earmuff_training.data.example import Example, fully_labelled
from earmuff_training.data.written import model_labelled, written_posts
from earmuff_training.recipe import LEXICONS

Rows = Callable[[Path, str], Iterator[dict[str, Any]]]
_Loader = Callable[[Path], list[Example]]

LANGUAGES: Final = tuple(sorted(path.stem for path in LEXICONS.glob("*.toml")))
# Each with the harms that it is trusted for. The others' are mapped too roughly: ToLD-Br's profanity,
# for one, is absent from most of its tweets that swear.
_PUBLIC: Final[dict[str, tuple[str, ...]]] = {
    "offendes": ("insult",),
    "gahd": ("discrimination",),
    **dict.fromkeys(
        ("told-br", "germeval2018", "mlma-fr", "toxifrench", "textdetox", "ordinary-languages"), ()
    ),
    **{f"offenseval2020-{code}": () for code in ("ar", "da", "el", "tr")},
}


def language_sets(rows: Rows) -> dict[str, _Loader]:
    """`rows` reads a file, given the name of its text field."""
    by_language: dict[str, Callable[[tuple[str, ...], str, Path], list[Example]]] = {
        "textdetox": partial(_public, rows, "textdetox"),
        "ordinary-languages": partial(_public, rows, "ordinary-languages"),
        "model-labelled-languages": partial(_model_labelled, rows),
        "written-languages": _written,
        "written-harmless": _written_harmless,
        "written-groups": _written_groups,
    }
    sets: dict[str, _Loader] = {"lexicon-words/train": _lexicon_words}
    for split in ("train", "dev", "test"):
        sets |= {f"{name}/{split}": partial(_public, rows, name, LANGUAGES, split) for name in _PUBLIC}
    for name, load in by_language.items():
        for split in ("train", "dev"):
            sets[f"{name}/{split}"] = partial(load, LANGUAGES, split)
            sets |= {f"{name}/{code}/{split}": partial(load, (code,), split) for code in LANGUAGES}
    return sets


def _public(rows: Rows, name: str, languages: tuple[str, ...], split: str, data: Path) -> list[Example]:
    by_language = _by_language(rows, name, split, data)
    return [example for code in languages for example in by_language.get(code, ())]


@cache
def _by_language(rows: Rows, name: str, split: str, data: Path) -> dict[str, list[Example]]:
    found: dict[str, list[Example]] = {}
    for row in rows(data / f"posts/{name}/{split}.jsonl.gz", "text"):
        harms = {harm: float(row[harm]) for harm in _PUBLIC[name] if harm in row}
        found.setdefault(row["language"], []).append(Example(row["text"], row.get("label"), harms))
    return found


def _model_labelled(rows: Rows, languages: tuple[str, ...], split: str, data: Path) -> list[Example]:
    names = [name for name in _PUBLIC if name != "toxifrench"]
    return model_labelled(
        [example for name in names for example in _public(rows, name, languages, "train", data)],
        split == "dev",
    )


def _written(languages: tuple[str, ...], split: str, data: Path, topic: str | None = None) -> list[Example]:
    return [post for code in languages for post in written_posts(code, split == "dev", topic=topic)]


def _written_harmless(languages: tuple[str, ...], split: str, data: Path) -> list[Example]:
    return [post for post in _written(languages, split, data) if not any(post.scores.values())]


def _written_groups(languages: tuple[str, ...], split: str, data: Path) -> list[Example]:
    return [post for post in _written(languages, split, data, "group_mention") if not post.label]


def _lexicon_words(data: Path) -> list[Example]:
    """Each word as a post of its own: the harmless ones, and those that always offend."""
    harmless: set[str] = set()
    offensive: dict[str, dict[str, float]] = {}
    for code in LANGUAGES:
        lexicon = parse_lexicon((LEXICONS / f"{code}.toml").read_bytes())
        harmless.update(lexicon.everyday, lexicon.function_words, lexicon.groups, lexicon.innocent)
        for entry in lexicon.entries:
            if entry.settles("tweet"):
                harms = {"profanity": 1.0} | ({"insult": 1.0} if entry.category == "insult" else {})
                offensive |= dict.fromkeys(entry.forms, harms)
    return [
        *(fully_labelled(word.replace(JOINER, " "), []) for word in sorted(harmless)),
        *(Example(w.replace(JOINER, " "), 1.0, harms) for w, harms in offensive.items() if w not in harmless),
    ]
