from unittest import mock

from hypothesis import given
from hypothesis import strategies as st

from analysis.qualitative import retrieval


@given(st.lists(st.text("ab😀", max_size=12), max_size=8), st.text("ab😀", min_size=1, max_size=6))
def test_searching_finds_what_python_does(passages, word):
    with mock.patch.object(retrieval, "_AT_ONCE", 7):
        assert retrieval.matching(passages, word) == [n for n, passage in enumerate(passages) if word in passage]
        assert retrieval.matching(passages, f"-{word}") == [
            n for n, passage in enumerate(passages) if word not in passage
        ]
