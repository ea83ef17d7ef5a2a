"""The invented people of the large study."""

from itertools import product

CODER_PASSWORD = "only for this benchmark"
_SYLLABLES = ["".join(letters) for letters in product("hjvwz", "aeiou")]
"""No word of the study has these consonants, so a name is never also a word."""


def name_of(number):
    """Return the full name of the participant with this number. The first 625 are all different."""
    first, second = divmod(number, len(_SYLLABLES))
    stem = _SYLLABLES[first] + _SYLLABLES[second]
    return f"{stem}lia {stem}nsen".title()
