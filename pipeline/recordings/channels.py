"""Channel labels and units as files spell them, and as we do."""

import re
import unicodedata

TEN_TWENTY = (
    *("Fp1", "Fp2", "F7", "F3", "Fz", "F4", "F8", "T7", "C3", "Cz"),
    *("C4", "T8", "P7", "P3", "Pz", "P4", "P8", "O1", "O2"),
)
_ROWS = ("Fp", "AF", "F", "FT", "FC", "T", "C", "TP", "CP", "P", "PO", "O", "I", "A", "M", "Sp", "N")
_ELECTRODES = {f"{row}{place}".upper(): f"{row}{place}" for row in _ROWS for place in ("z", *range(1, 11))}
# The older names of four temporal electrodes, and a zero typed for the letter O.
_ELECTRODES |= {"T3": "T7", "T4": "T8", "T5": "P7", "T6": "P8", "01": "O1", "02": "O2", "0Z": "Oz"}
_COMMON_REFERENCES = {"REF", "LE", "AR", "AV", "AVG", "CAR", "G2", "ORG", "CS2"}
_NOT_EEG = re.compile(
    r"(?<![A-Z])(ECG|EKG|EMG|EOG|[HV]EOG|EOG[LR]|ERG|LOC|ROC|LUE|RAE|CHIN|RESP\w*|TEMP|SAO2|SPO2|HR|PULSE|PLETH|"
    r"PHOTIC|VNS|EVENTS?|MARK\w*|MK|TRIG\w*|STATUS|DC|IBI|BURSTS|SUPPR|SNORE|FLOW|THOR\w*|ABD\w*)(?![A-Z])"
)
_MICROVOLTS = {"nv": 1e-3, "uv": 1.0, "μv": 1.0, "microv": 1.0, "mv": 1e3, "v": 1e6}


def channel_name(label: str) -> str:
    """`EEG FP1-REF` is `Fp1`, and `T3-T5` is `T7-P7`. A label of no known electrode stays as it is."""
    label = " ".join(label.split())
    bare = re.sub(r"^EEG[\s:_-]*", "", label.upper()).rstrip(".")
    first, *others = (part.strip() for part in re.split(r"[-–:]", bare))
    if first not in _ELECTRODES or len(others) > 1:
        return label
    if not others or others[0] in _COMMON_REFERENCES:
        return _ELECTRODES[first]
    return f"{_ELECTRODES[first]}-{_ELECTRODES.get(others[0], others[0])}"


def is_electrode(name: str) -> bool:
    return name.split("-")[0].upper() in _ELECTRODES


def is_eeg(label: str) -> bool:
    """False for placeholders such as `-`, and for signals known to be something else."""
    return any(character.isalnum() for character in label) and not _NOT_EEG.search(label.upper())


def microvolts_per_unit(unit: str) -> float | None:
    """None if `unit` is not one of voltage."""
    # Headers are read as Latin-1, where the UTF-8 bytes of µ and μ look like this.
    unit = unit.replace("Âµ", "u").replace("Î¼", "u")
    return _MICROVOLTS.get(unicodedata.normalize("NFKC", unit).strip().lower())
