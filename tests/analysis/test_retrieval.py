"""Searching passages for words and phrases."""

from hypothesis import given
from hypothesis import strategies as st

from analysis.qualitative import retrieval

PASSAGES = [retrieval.folded(text) for text in ("Muscle noise at F7", "Noise, not muscle", "A café’s seizure diary")]


@given(st.lists(st.text("ab😀", max_size=12), max_size=8), st.text("ab😀", min_size=1, max_size=6))
def test_searching_finds_what_python_does(passages, word):
    with_word = [row for row, passage in enumerate(passages) if word in passage]
    without_word = [row for row, passage in enumerate(passages) if word not in passage]
    assert retrieval.matching(passages, word) == with_word
    assert retrieval.matching(passages, f"-{word}") == without_word


def test_words_phrases_and_exclusions_combine():
    assert retrieval.matching(PASSAGES, "noise MUSCLE") == [0, 1]
    assert retrieval.matching(PASSAGES, "“muscle noise”") == [0]
    assert retrieval.matching(PASSAGES, "noise -f7") == [1]
    assert retrieval.matching(PASSAGES, "cafe's") == [2]


def test_a_rare_word_counts_more_than_a_common_one():
    assert retrieval.similar(PASSAGES, ["Seizures and noise"]) == [2, 1, 0]
    assert retrieval.similar(PASSAGES, ["Nothing alike"]) == []
