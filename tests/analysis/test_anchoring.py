from hypothesis import given
from hypothesis import strategies as st

from analysis.qualitative.anchoring import relocate

text = st.text("ab é😀\n", max_size=25)


@given(text, text.filter(bool), text, text, text)
def test_edits_around_a_quotation_never_give_it_other_words(before, words, after, new_before, new_after):
    new = new_before + words + new_after
    place = relocate(before + words + after, new, len(before), len(before) + len(words))
    assert place is None or new[slice(*place)] == words


@given(text, text, text, text)
def test_unique_words_are_always_found_again(before, after, new_before, new_after):
    place = relocate(f"{before}the jaw{after}", f"{new_before}the jaw{new_after}", len(before), len(before) + 7)
    assert place == (len(new_before), len(new_before) + 7)


def test_repeated_words_keep_their_own_place():
    assert relocate("It is noise. Yes, noise.", "Well. It is noise. Yes, noise. Surely.", 18, 23) == (24, 29)


def test_an_edit_inside_the_words_detaches_them():
    assert relocate("It is muscle noise.", "It is not muscle noise.", 3, 12) is None
    assert relocate("It is noise. Yes, noise.", "It is noise. Yes, sleep.", 18, 23) is None
