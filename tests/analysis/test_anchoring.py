"""Keeping a range on its words while the text is edited."""

from hypothesis import given
from hypothesis import strategies as st

from analysis.qualitative.anchoring import applied, edits_between, moved

text = st.text("ab é😀\n.", max_size=25)


def relocated(old, new, start, end):
    edits = edits_between(old, new)
    return moved(start, edits, is_end=False), moved(end, edits, is_end=True)


@given(text, text)
def test_the_edits_turn_one_text_into_the_other(old, new):
    assert applied(old, edits_between(old, new)) == new


def test_repeated_words_keep_their_own_place():
    assert relocated("It is noise. Yes, noise.", "Well. It is noise. Yes, noise. Surely.", 18, 23) == (24, 29)


def test_a_range_takes_in_an_edit_inside_it_but_not_one_at_its_edge():
    assert relocated("It is muscle noise.", "It is not muscle noise.", 3, 12) == (3, 16)
    assert relocated("is muscle", "It is muscle noise", 0, 9) == (3, 12)
