import pytest

from earmuff.bundle.bundle import SHIPPED
from earmuff.text.words import JOINER
from earmuff_training.recipe import RECIPES


def hits(tokeniser, text, kind="tweet"):
    reading = tokeniser.tokenise([text], kind)
    found = zip(*reading.spans(reading.hits.rows), reading.hits.entries, strict=True)
    return [(text[start:end], tokeniser.lexicon.entries[entry].term) for start, end, entry in found]


DISGUISES = {
    "fuck": [
        *["FUCK", "f**k", "f*ck", "f***", "f*k", "f**kin", "f****ing", "f--k", "f-ck", "f@#$", "f#cking"],
        *["fuuuuck", "fuckk", "fvck", "phuck", "f u c k", "F.U.C.K", "f-u-c-k", "f*u*c*k", "f - u - c - k"],
        *[
            "f\u200buck",
            "fu\u00adck",
            "ｆｕｃｋ",
            "𝐟𝐮𝐜𝐤",
            "ⓕⓤⓒⓚ",
            "fück",
            "fu\u0301ck",
            "fuсk",
            "f&#117;ck",
            "fu.ck",
        ],
    ],
    "shit": ["s**t", "sh!t", "$hit", "5h1t", "shiiit", "ѕhіt", "s h i t", "bulls**t", "sh**t"],
    "nigga": ["n***a", "n***as", "ni**a", "n1gga", "n-gga"],
    "bitch": ["b1tch", "b!tch", "b***h", "b*tch3s", "biiitch", "B-I-T-C-H", "bi+ch"],
    "ass": ["a$$", "@ss", "a**", "@$$"],
    "asshole": ["a$$hole", "@sshole", "a**hole"],
    "pussy": ["p***y", "pu$$y", "p****"],
    "blowjob": ["blow job", "blow-job"],
    "middle finger": ["🖕"],
}


@pytest.mark.parametrize(("term", "word"), [(term, word) for term in DISGUISES for word in DISGUISES[term]])
def test_sees_through_a_disguise(tokeniser, term, word):
    assert hits(tokeniser, f"well, {word}, then") == [(word, term)]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("dumbfuckloser", ["fuck"]),
        ("#holyshitballs", ["shit"]),
        ("youstupidbitch", ["bitch"]),
        ("fuck123", ["fuck"]),
        ("bull-shit", ["shit"]),
        ("u r a b i t c h", ["b i t c h"]),
        ("f u c k y o u", ["f u c k"]),
        ("wow...sh!t", ["sh!t"]),
        ("f**k-you", ["f**k"]),
        ("that b!tch's car", ["b!tch"]),
        ("*fuck* 'shit' (cunt)!!!!!", ["fuck", "shit", "cunt"]),
        ("这是shit吗", ["shit"]),
        ("fuck😂shit", ["fuck", "shit"]),
    ],
)
def test_finds_words_among_others(tokeniser, text, found):
    assert [word for word, _ in hits(tokeniser, text)] == found


@pytest.mark.parametrize(
    "text",
    [
        "Scunthorpe, Penistone, Sussex and Clitheroe",
        "it's taking ages, he's hitting it, push it",
        "bus 455 on the A55, old 45s for $5",
        "who're you? he'll see",
        "shiitake, Shiite, Matsushita, Yoshitaka, a shih tzu",
        "Confucius, fuchsia, Momofuku, Lufkin, #kingofkings",
        "snigger, niggardly, Niger, Nigeria",
        "c l a s s, p a s s, U.S.A.",
        "the pen.is mightier",
        "rapping, looser, annals, assess, cocktail, therapist",
        "*hits the wall* a bit-- as* noted **in bold**",
        "@#$* ***** ••• o•••••••",
        "Moby Dick, summa cum laude, a chink in the armour",
        "@fuckyeah_cats https://example.org/shit",
        "니가 是特 した соски",
        "glock racks homie gay muslim",
    ],
)
def test_invents_no_word(tokeniser, text):
    assert hits(tokeniser, text) == []


def test_every_form_matches_its_own_entry(tokeniser):
    for entry in tokeniser.lexicon.entries:
        for form in entry.forms:
            written = form.replace(JOINER, " ")
            assert hits(tokeniser, f"so {written} there") == [(written, entry.term)]


def test_no_neutral_word_is_an_entry(tokeniser):
    assert hits(tokeniser, " ".join(sorted(tokeniser.lexicon.neutral))) == []


def test_letters_of_two_texts_never_join(tokeniser):
    assert len(tokeniser.tokenise(["f u", "c k", "blow", "job"], "tweet").hits.rows) == 0


def test_section_tags_are_not_read_but_other_brackets_are(tokeniser):
    assert hits(tokeniser, "[Verse 2: Shit Robot]\n[ti:Shit]\nla [fuck it]", "song") == [("fuck", "fuck")]


def test_the_shipped_lexicon_is_the_recipes(tokeniser):
    assert (SHIPPED / "lexicon.toml").read_bytes() == (RECIPES / "lexicon.toml").read_bytes()
