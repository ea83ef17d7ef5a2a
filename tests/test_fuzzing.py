import pytest

from tests.fuzzing import fuzz, targets

NAMES = ["edf", "features", "output", "chbmit", "siena", "bids", "tuh", "segments", "bonn", "transcripts", "refi"]


@pytest.mark.parametrize("name", NAMES)
def test_a_spoiled_file_is_read_or_refused(name, tmp_path):
    known = targets(tmp_path)
    broken, refused = fuzz(known[name], tmp_path, range(80))
    assert (broken, 0 < refused < 80, list(known)) == ({}, True, NAMES)
