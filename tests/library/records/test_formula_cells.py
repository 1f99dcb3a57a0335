from hypothesis import given
from hypothesis import strategies as st

from earmuff.formats.formula_cells import guarded, unguarded


@given(st.text("'\" =@;\t\r\na", max_size=8))
def test_a_guarded_text_is_read_back_as_it_was(text):
    assert unguarded(guarded(text)) == text
    assert not guarded(text).startswith(("=", "@", "\t", "\r", "\n"))
