import pytest

from earmuff.bundle.bundle import SHIPPED
from earmuff.reading.passages import Passages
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
        ("a load of s~~h~~it, b||it||ch, c`un`t", ["s~~h~~it", "b||it||ch", "c`un`t"]),
        ("qshit bitchq shxit fuxck", ["shit", "bitch", "shxit", "fuxck"]),
        ("shitbiscuit cuntwaffle shitEmbed", ["shit", "cunt", "shit"]),
        ("#killyourself #YouStupidMoron #PissOff", ["killyourself", "Stupid", "Moron", "PissOff"]),
        ("<p>oh</p><p>sh<b>i</b>t</p> <fuck you> <a title='cunt'>", ["sh<b>i</b>t", "fuck", "cunt"]),
        ("fuckyou.com and you.re/a-bitch", ["fuck", "bitch"]),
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
        "map at example.org/walks/bitch-creek-loop, or ask dick@example.org",
        "#Scunthorpe #Penistone #Dickinson #therapist #classact #GrapeJuice #skills #MobyDick #Matsushita",
        "shift shirt Ashit Harshit Akshita Kshitij snigger",
        "glock racks homie gay muslim",
    ],
)
def test_invents_no_word(tokeniser, text):
    assert hits(tokeniser, text) == []


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("#KillAllMuslims", "kill all muslims"),
        ("#killyourself", "kill yourself"),
        ("#GoBackToYourCountry now", "go back to your country now"),
        (
            "iknowwhereyouliveandiamcomingforyoutonightpal",
            "i know where you live and i am coming for you tonight pal",
        ),
        (
            '<p><span class="h-card"><a href="https://example.org/@ann" class="u-url mention">'
            '@<span>ann</span></a></span> see<br />this <a href="https://example.org/a" rel="nofollow">'
            '<span class="invisible">https://</span><span class="">example.org/a</span></a> <a '
            'href="https://example.org/x" class="mention hashtag" rel="tag">#<span>BlueSky</span></a></p>',
            "@ann see this blue sky",
        ),
    ],
)
def test_the_models_are_given_the_plain_words(tokeniser, written, plain):
    ours, theirs = (
        Passages.whole(tokeniser.tokenise([text], "tweet")).ids.tolist() for text in (written, plain)
    )
    assert ours == theirs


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
