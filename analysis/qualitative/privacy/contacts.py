"""Finding addresses and numbers, which identify someone whatever stands around them."""

import re

_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_HANDLE = re.compile(r"(?<![\w.+-])@\w[\w.]+\w")
_WEB = re.compile(r"\b(?:https?://|www\.)[^\s<>\"]*[^\s<>\".,;:!?)\]]")
_STREET = re.compile(
    r"\b\d{1,5}[a-z]? (?:[A-Z][\w'’-]+ ){1,3}(?:Street|Road|Avenue|Lane|Drive|Square|Close|Boulevard|St|Rd|Ave)\b"
)
_POSTCODE = re.compile(r"\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b")
_DIGITS = re.compile(r"(?<![\w.,+(/-])\+?\(?\d(?:[ ().-]{0,2}\d){6,14}(?!\w)")
_NOT_A_NUMBER_OF_SOMEONE = re.compile(
    r"""
    \d{4}-\d\d-\d\d(\ \d\d)? | \d\d?[.-]\d\d?[.-]\d{4}      # a date
    | (19|20)\d\d([ -]+(19|20)\d\d)+                        # years
    | \d+\.\d+([ -]+\d+(\.\d+)?)* | \d+([ -]+\d+\.\d+)+     # decimals
    | [1-9]\d{0,2}([ .]\d00)([ .]000)+ | [1-9]\d{0,3}0{4,}  # a round amount
    | [1-9]\d?([ .]\d{3}){2}                                # millions, in groups of three
    | [1-9]\d{0,2}([ -]+\d{1,2})+([ -]+\d00)?               # a list of small numbers
    | [1-9]\d{0,3}0(\ ?-\ ?|\ )[1-9]\d{0,3}0                # a range
    | [1-9]\d{0,2}0([ -]+[1-9]\d{0,2}0)+                    # a list of round numbers
    """,
    re.VERBOSE,
)


def addresses_in(text: str) -> list[str]:
    """E-mail, web and postal addresses and handles, each once."""
    found = [address for pattern in (_EMAIL, _HANDLE, _WEB, _STREET, _POSTCODE) for address in pattern.findall(text)]
    return list(dict.fromkeys(found))


def numbers_in(text: str) -> list[str]:
    """Telephone and record numbers of seven digits or more, each once. Dates and amounts are not among them."""
    found = [number for number in _DIGITS.findall(text) if not _NOT_A_NUMBER_OF_SOMEONE.fullmatch(number)]
    return list(dict.fromkeys(found))


def parts_of_contact(details: str) -> list[str]:
    """The addresses, numbers and handles in someone's contact details, each of which identifies them."""
    parts = [*addresses_in(details), *_DIGITS.findall(details)]
    parts += [piece for piece in _pieces_without(details, parts) if re.search(r"\d", piece) and " " in piece]
    return parts


def other_parts_of_contact(details: str) -> list[str]:
    """The rest of the details, such as a ward or a town. It may identify them, or be everyday words."""
    return _pieces_without(details, parts_of_contact(details))


def _pieces_without(details: str, parts: list[str]) -> list[str]:
    pieces = (piece.strip() for piece in re.split(r"[\n;,]", details))
    return [piece for piece in pieces if piece and not any(part in piece for part in parts)]
