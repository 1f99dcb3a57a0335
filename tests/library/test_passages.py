from hypothesis import given
from hypothesis import strategies as st

from earmuff.members.hub.wording import wording_of
from earmuff.reading.passages import Passages

WORDS = st.sampled_from(
    ["the", "rain", "stopped.", "unbelievableness", "sh!t", "😂", "\n", "@ann", "#GoodDay", "?"]
)


def cut(tokeniser, texts, most):
    return Passages.whole(tokeniser.tokenise(texts, "tweet")).without_empty().cut(most)


def test_a_long_text_is_cut_where_a_sentence_ends(tokeniser):
    passages = cut(
        tokeniser, ["Short one.", "The rain has stopped now. We can all go out! Bring a sh!t coat"], 8
    )
    assert passages.texts.tolist() == [0, 1, 1, 1]
    assert wording_of(passages) == [
        "Short one.",
        "The rain has stopped now.",
        "We can all go out!",
        "Bring a shit coat",
    ]


@given(
    texts=st.lists(st.lists(WORDS, max_size=40).map(" ".join), min_size=1, max_size=4),
    most=st.integers(3, 20),
)
def test_passages_keep_to_the_limit_and_leave_nothing_out(tokeniser, texts, most):
    passages = cut(tokeniser, texts, most)
    assert all(0 < length <= most for length in passages.lengths)
    assert passages.ids.tolist() == Passages.whole(passages.source).ids.tolist()
    rejoined = dict.fromkeys(passages.texts.tolist(), "")
    for text, start, end in zip(passages.texts.tolist(), *passages.extents(), strict=True):
        rejoined[text] += texts[text][start:end]
    assert rejoined == {text: texts[text] for text in rejoined}
