"""Wang and Marinho's preprocessing of tweets, for members trained as in their paper."""

import re

import emoji
import wordninja

_HASHTAG = re.compile(r"#(\w{1,80})")
_WHOLE_WORDS = {"can't": "can not", "won't": "will not", "ain't": "is not", "let's": "let us"}
_ENDINGS = {"n't": " not", "'re": " are", "'ve": " have", "'ll": " will", "'d": " would", "'m": " am"}
_CONTRACTIONS = _WHOLE_WORDS | _ENDINGS
_CONTRACTION = re.compile(rf"(?:{'|'.join(_CONTRACTIONS)})\b", re.IGNORECASE)
# After any other word, "'s" is more likely a possessive.
_IS = re.compile(r"\b(it|he|she|that|there|here|what|who|where|how)'s\b", re.IGNORECASE)
_OTHER_SYMBOLS = re.compile(r"[^\w\s\-?.,!@#]")


def preprocess_tweet(text: str) -> str:
    text = _HASHTAG.sub(lambda tag: "#" + " ".join(wordninja.split(tag[1])), text)
    text = emoji.demojize(text, delimiters=(" ", " ")).replace("_", " ").replace("&", " and ")
    text = _CONTRACTION.sub(lambda short: _CONTRACTIONS.get(short[0].lower(), ""), text.replace("’", "'"))
    return " ".join(_OTHER_SYMBOLS.sub("", _IS.sub(r"\1 is", text)).split())
