import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from tokenizers.models import WordPiece


@pytest.fixture(scope="module")
def vocabulary_and_reference(shipped):
    vocabulary = shipped.vocabulary()
    return vocabulary, WordPiece(vocabulary.ids, unk_token="[UNK]", max_input_chars_per_word=40)


@given(word=st.text("aeinrst#1é語😀", max_size=8) | st.text("aeinrstqx", max_size=45))
@example(word="x" * 40)
@example(word="x" * 41)
def test_a_word_is_split_as_berts_own_tokeniser_splits_it(vocabulary_and_reference, word):
    vocabulary, reference = vocabulary_and_reference
    assert vocabulary.pieces_of(word) == [piece.id for piece in reference.tokenize(word)]
