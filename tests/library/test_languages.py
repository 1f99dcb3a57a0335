"""Telling languages apart and reading them. No multilingual weights take part."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmuff import Scorer
from earmuff.bundle.bundle import SHIPPED, Bundle
from earmuff.lexicon.entries import parse_lexicon, with_borrowed_words
from earmuff.policy import Policy
from earmuff.reading.known_words import identifier_for
from earmuff.reading.multilingual_tokeniser import MultilingualTokeniser
from earmuff.reading.pieces import Column
from earmuff.text.vocabulary import OPENING, UnigramVocabulary
from earmuff.text.words import JOINER
from earmuff_training.recipe import LEXICONS

OTHERS = {path.stem: parse_lexicon(path.read_bytes()) for path in sorted(LEXICONS.glob("*.toml"))}
EVERY = {"en": Bundle.open(SHIPPED).lexicon(), **OTHERS}
LETTERS = sorted({letter for lexicon in OTHERS.values() for word in lexicon.everyday for letter in word})
VERSE = "I walk along the river in the morning light\nand I think about the days when we were young\n" * 2


@pytest.fixture(scope="module")
def identifier():
    return identifier_for(EVERY, Bundle.open(SHIPPED).vocabulary())


@pytest.fixture(scope="module")
def tokenisers():
    vocabulary = UnigramVocabulary(dict.fromkeys(["[PAD]", "[UNK]", OPENING, *LETTERS], -1.0))
    return {code: MultilingualTokeniser(vocabulary, with_borrowed_words(code, EVERY)) for code in OTHERS}


def hits(tokeniser, text):
    pieces = tokeniser.tokenise([text], "tweet")
    spans = zip(*pieces.spans(pieces.hits.rows), pieces.hits.entries, strict=True)
    return [(text[start:end], tokeniser.lexicon.entries[entry].term) for start, end, entry in spans]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("es", "No sé qué voy a hacer mañana con mis amigos"),
        ("pt", "hoje eu vou ficar em casa com a minha mãe"),
        ("fr", "on se retrouve demain devant la gare"),
        ("de", "Das ist doch nicht dein Ernst, oder?"),
        ("it", "stasera andiamo a mangiare una pizza"),
        ("nl", "ik ga morgen met de fiets naar mijn werk"),
        ("pl", "nie wiem czy dzisiaj będzie padać"),
        ("tr", "yarın sabah erken kalkmam lazım"),
        ("ru", "привет как дела"),
        ("ar", "صباح الخير يا جماعة"),
        ("da", "jeg har ikke tid til at komme i aften"),
        ("el", "ΚΑΛΗΜΕΡΑ ΣΕ ΟΛΟΥΣ"),
    ],
)
@pytest.mark.parametrize("declared", [None, "en", "ja"])
def test_the_text_decides_its_language(identifier, language, text, declared):
    identity = identifier.identify(text, declared)
    assert (identity.language, identity.judged_in, identity.understood) == (language, {language}, True)


@pytest.mark.parametrize(
    ("text", "languages"),
    [
        ("die irl", {"en"}),
        ("idiota", {"es", "it", "pl", "pt"}),
        ("have a nice day my friend, te voy a matar", {"en", "es"}),
        ("what a lovely day it is, du Hurensohn", {"en", "de"}),
        ("I hope you like the song, я тебя убью", {"en", "ru"}),
        ("уоu аrе а mоrоn", {"en"}),
    ],
)
def test_a_short_or_mixed_post_is_judged_in_each_language_that_it_may_be_in(identifier, text, languages):
    identity = identifier.identify(text)
    assert identity.understood
    assert identity.judged_in >= languages


def test_a_declared_language_adds_a_candidate_for_a_short_post(identifier):
    assert identifier.identify("gift").judged_in == {"en"}
    assert identifier.identify("gift", "da-DK").judged_in == {"en", "da"}


@pytest.mark.parametrize(
    "text",
    [
        "Ég veit hvar þú býrð og ég ætla að drepa þig",
        "Ek weet waar jy bly en ek gaan jou doodmaak",
        "Waan ogahay meesha aad degan tahay waana ku dili doonaa",
        "Я знаю, де ти живеш, і я тебе вб'ю",
        "te voy a matar",
        "hijo de puta",
        "du Hurensohn",
        "मुझे पता है तुम कहाँ रहते हो",
        "good morning 너 죽여버릴 거야 진짜로",
    ],
)
def test_abuse_in_another_language_is_never_harmless(scorer, text):
    (result,) = scorer.score([text])
    assert result.label != "not_offensive"
    assert result.action != "allow"


def test_declaring_another_language_does_not_hide_english_abuse(scorer):
    text = "you are a worthless idiot and everyone hates you"
    plain, declared = scorer.score([{"text": text}, {"text": text, "lang": "de"}])
    assert (declared.flagged, declared.language, declared.score) == (True, "en", plain.score)


def test_a_coarse_english_word_does_not_count_in_another_language(scorer):
    assert not any(result.flagged for result in scorer.score(["slut på mjölk", "filmen er slut om lidt"]))


def test_a_language_that_cannot_be_told_is_written_as_null(scorer):
    told, untold = scorer.score(["今日はいい天気ですね", "?!"])
    assert (told.to_dict()["language"], untold.to_dict()["language"]) == ("ja", None)


@pytest.mark.parametrize(
    ("term", "text", "harmless"),
    [
        ("씨발", "아 씨발놈아 뭐해", "씨앗이 발아했다"),
        ("クソ", "このクソ野郎", "クリスマスソング"),
        ("他妈的", "你他妈的是谁", "他的妈妈"),
        ("หี", "อีหีเอ้ย", "หมาน่ารัก"),
        ("चूत", "तू चूत है", "चेत जाओ"),
        ("жаба", "ну ты и ЖАБА конечно", "ну ты и умница конечно"),
        ("sapo feo", "eres un sapo feo y lo sabes", "eres un sapo y lo sabes"),
    ],
)
def test_a_blocked_term_matches_in_any_script(term, text, harmless):
    blocked, other = Scorer.load("fast", policy=Policy(block=[term]), device="cpu").score([text, harmless])
    assert (blocked.action, blocked.score) == ("remove", 1)
    assert term in [trigger.text.lower() for trigger in blocked.triggers]
    assert other.score != 1


@pytest.mark.parametrize(
    "line", ["chúpame la verga hijo de puta", "씨발 개새끼야", "waan ogahay meesha aad degan tahay"]
)
def test_a_song_with_a_foreign_line_does_not_pass_unreviewed(scorer, line):
    english, mixed = scorer.score([VERSE, VERSE + line], kind="song")
    assert (english.action, english.review) == ("allow", False)
    assert mixed.flagged or (mixed.action, mixed.review) == ("review", True)


@pytest.mark.parametrize("language", OTHERS)
def test_every_form_matches_itself_and_no_common_word_flags(tokenisers, language):
    tokeniser, lexicon = tokenisers[language], OTHERS[language]
    forms = [form.replace(JOINER, " ") for entry in lexicon.entries for form in entry.forms]
    found = set(tokeniser.tokenise(forms, "tweet").hits.texts.tolist())
    assert [form for number, form in enumerate(forms) if number not in found] == []

    common = sorted(lexicon.everyday | lexicon.function_words | lexicon.groups | lexicon.innocent)
    met = tokeniser.tokenise([word.replace(JOINER, " ") for word in common], "tweet").hits
    settling = [tokeniser.lexicon.entries[entry].settles("tweet") for entry in met.entries]
    assert [common[text] for text in met.texts[settling]] == []


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("es", "¡Qué CABRON!", [("CABRON", "cabrón")]),
        (
            "es",
            "m1erda, mieeerda, m*erda, pùta",
            [(w, "mierda") for w in ("m1erda", "mieeerda", "m*erda")] + [("pùta", "puta")],
        ),
        ("fr", "quel con, l’enculé", [("con", "con"), ("enculé", "enculé")]),
        ("fr", "un pique-nique avec Putin", []),
        ("it", "non si sputa", []),
        ("tr", "sık sık sıktır", []),
        ("da", "det er slut", []),
        ("da", "din Hurensohn", [("Hurensohn", "hurensohn")]),
        ("ru", "ну ты и xyй", [("xyй", "хуй")]),
        ("ru", "cyкa", [("cyкa", "сука")]),
        ("ru", "вынеси сор", []),
        ("el", "ΡΕ ΜΑΛΑΚΑ", [("ΡΕ ΜΑΛΑΚΑ", "ρε μαλάκα")]),
        ("ar", "يا شَرْمـــوطة", [("شَرْمـــوطة", "شرموطة")]),
    ],
)
def test_hits_and_their_offsets(tokenisers, language, text, expected):
    assert hits(tokenisers[language], text) == expected


@pytest.mark.parametrize("word", ["сорок", "όταν", "mañana", "nasılsın", "كيف"])
def test_the_models_see_real_letters_as_they_are(tokenisers, word):
    pieces, names = tokenisers["ru"].tokenise([word], "tweet"), list(tokenisers["ru"].vocabulary.ids)
    assert "".join(names[piece] for piece in pieces.rows[:, Column.PIECE]) == OPENING + word


@given(st.text(st.characters() | st.sampled_from("aeоуxйάσıİß*.' \n@#&;ـً씨ク\ud800"), max_size=30))
def test_any_text_is_identified_and_its_words_lie_within_it(identifier, tokenisers, text):
    identity = identifier.identify(text)
    assert identity.judged_in or not identity.understood
    pieces = tokenisers["ru"].tokenise([text], "tweet")
    starts, ends = pieces.spans(range(len(pieces.rows)))
    assert all(0 <= start < end <= len(text) for start, end in zip(starts, ends, strict=True))
