import pytest

from earmuff.bundle.bundle import SHIPPED
from earmuff.text.words import JOINER
from earmuff_training.recipe import RECIPES


def hits(reader, text, kind="tweet"):
    reading = reader.read([text], kind)
    found = zip(*reading.spans(reading.hit_rows), reading.hit_entries, strict=True)
    return [(text[start:end], reader.lexicon.entries[entry].term) for start, end, entry in found]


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
def test_sees_through_a_disguise(reader, term, word):
    assert hits(reader, f"well, {word}, then") == [(word, term)]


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
def test_finds_words_among_others(reader, text, found):
    assert [word for word, _ in hits(reader, text)] == found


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
def test_invents_no_word(reader, text):
    assert hits(reader, text) == []


def test_every_form_matches_its_own_entry(reader):
    for entry in reader.lexicon.entries:
        for form in entry.forms:
            written = form.replace(JOINER, " ")
            assert hits(reader, f"so {written} there") == [(written, entry.term)]


def test_no_neutral_word_is_an_entry(reader):
    assert hits(reader, " ".join(sorted(reader.lexicon.neutral))) == []


def test_letters_of_two_texts_never_join(reader):
    assert len(reader.read(["f u", "c k", "blow", "job"], "tweet").hit_rows) == 0


def test_section_tags_are_not_read_but_other_brackets_are(reader):
    assert hits(reader, "[Verse 2: Shit Robot]\n[ti:Shit]\nla [fuck it]", "song") == [("fuck", "fuck")]


def test_the_shipped_lexicon_is_the_recipes(reader):
    assert (SHIPPED / "lexicon.toml").read_bytes() == (RECIPES / "lexicon.toml").read_bytes()
