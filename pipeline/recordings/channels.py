"""Channel labels and units are turned here from the many spellings of EEG files into one."""

import re
import unicodedata
from itertools import product

TEN_TWENTY = (
    *("Fp1", "Fp2", "F7", "F3", "Fz", "F4", "F8", "T7", "C3", "Cz"),
    *("C4", "T8", "P7", "P3", "Pz", "P4", "P8", "O1", "O2"),
)
"""The 19 scalp electrodes of the 10–20 system, from front to back and from left to right."""

_REGIONS = ("Fp", "AF", "F", "FT", "FC", "T", "C", "TP", "CP", "P", "PO", "O", "I", "A", "M", "Sp", "N")
_POSITIONS = ("z", *range(1, 11))
_ELECTRODE_NAMES = [f"{region}{position}" for region, position in product(_REGIONS, _POSITIONS)]
_OLDER_NAMES = {"T3": "T7", "T4": "T8", "T5": "P7", "T6": "P8"}
_ZERO_TYPED_FOR_O = {"01": "O1", "02": "O2", "0Z": "Oz"}
_ELECTRODES = {name.upper(): name for name in _ELECTRODE_NAMES} | _OLDER_NAMES | _ZERO_TYPED_FOR_O
"""Each electrode's usual name, by every upper-case spelling that is recognised."""

_COMMON_REFERENCES = {"REF", "LE", "AR", "AV", "AVG", "CAR", "G2", "ORG", "CS2"}
_NOT_EEG = re.compile(
    r"(?<![A-Z])(ECG|EKG|EMG|EOG|[HV]EOG|EOG[LR]|ERG|LOC|ROC|LUE|RAE|CHIN|RESP\w*|TEMP|SAO2|SPO2|HR|PULSE|PLETH|"
    r"PHOTIC|VNS|EVENTS?|MARK\w*|MK|TRIG\w*|STATUS|DC|IBI|BURSTS|SUPPR|SNORE|FLOW|THOR\w*|ABD\w*)(?![A-Z])"
)
_MICROVOLTS_PER_UNIT = {"nv": 1e-3, "uv": 1.0, "μv": 1.0, "microv": 1.0, "mv": 1e3, "v": 1e6}


def channel_name(label: str) -> str:
    """Return the usual name for a file's label: `EEG FP1-REF` becomes `Fp1`, and `T3-T5` becomes `T7-P7`.

    A label of no known electrode stays as it is.
    """
    label = " ".join(label.split())
    without_prefix = re.sub(r"^EEG[\s:_-]*", "", label.upper()).rstrip(".")
    electrode, *references = (part.strip() for part in re.split(r"[-–:]", without_prefix))
    if electrode not in _ELECTRODES or len(references) > 1:
        return label
    if not references or references[0] in _COMMON_REFERENCES:
        return _ELECTRODES[electrode]
    reference = _ELECTRODES.get(references[0], references[0])
    return f"{_ELECTRODES[electrode]}-{reference}"


def is_electrode(name: str) -> bool:
    """Return whether a channel's name is a known electrode, or a bipolar pair that begins with one."""
    return name.split("-")[0].upper() in _ELECTRODES


def is_placeholder(label: str) -> bool:
    """Return whether a label has no letter or digit, like the `-` that some files give an unused channel."""
    return not any(character.isalnum() for character in label)


def is_eeg(label: str) -> bool:
    """Return whether a label may be EEG. Placeholders are not, nor are known other signals such as ECG."""
    return not is_placeholder(label) and not _NOT_EEG.search(label.upper())


def microvolts_per_unit(unit: str) -> float | None:
    """Return how many µV make one `unit`, or None if it is not a unit of voltage."""
    # Headers are read as Latin-1, where the UTF-8 bytes of µ and μ look like this.
    unit = unit.replace("Âµ", "u").replace("Î¼", "u")
    return _MICROVOLTS_PER_UNIT.get(unicodedata.normalize("NFKC", unit).strip().lower())
