"""Command-line options that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from dataclasses import fields
from datetime import datetime
from typing import Any, TypeVar

from pipeline.settings import ARCHITECTURES, FeatureSettings, Settings

T = TypeVar("T")
UNITS = ("uV", "mV", "V", "nV")
_DEFAULTS = Settings()
_FEATURE_DEFAULTS = FeatureSettings()


def wall_clock(text: str) -> datetime:
    """Parse an ISO 8601 time that has no zone. Django's own field would put it in the server's zone."""
    time = datetime.fromisoformat(text)
    if time.tzinfo:
        raise ValueError(text)
    return time


def listed(kind: Callable[[str], T]) -> Callable[[str], tuple[T, ...]]:
    """Return a parser of text with commas, such as "30,40", which converts each item with `kind`."""

    def parse(text: str) -> tuple[T, ...]:
        items = [item.strip() for item in text.split(",")]
        try:
            return tuple(kind(item) for item in items if item)
        except ValueError:
            raise ArgumentTypeError(f"“{text}” is not a list such as 30,40") from None

    return parse


def add_setting(parser: ArgumentParser, flag: str, name: str, defaults: object, meaning: str) -> None:
    """Add an option for one field of a settings dataclass. A field that is a tuple takes a list with commas.

    Args:
        parser: The command's parser.
        flag: The option, such as "--sop".
        name: The field's name, under which the value is also stored.
        defaults: An instance of the dataclass. The help shows its value.
        meaning: The option's help.
    """
    default = getattr(defaults, name)
    item_type = _item_type(defaults, name)
    if isinstance(default, tuple):
        shown = ",".join(map(str, default))
        parser.add_argument(flag, dest=name, type=listed(item_type), metavar="A,B", help=f"{meaning} ({shown})")
    else:
        parser.add_argument(flag, dest=name, type=item_type, metavar="N", help=f"{meaning} ({default})")


def _item_type(settings: object, name: str) -> type:
    """Return the type of a field's value, or of its items if it is a tuple."""
    annotation = str(type(settings).__annotations__[name])
    if "float" in annotation:
        return float
    if "int" in annotation:
        return int
    return str


def chosen(kind: type[T], options: dict[str, Any]) -> T:
    """Build a settings dataclass from the options that were given, with its defaults for the rest."""
    names = [field.name for field in fields(kind)]  # type: ignore[arg-type]
    given = {name: options[name] for name in names if options.get(name) is not None}
    return kind(**given)


def add_scoring(parser: ArgumentParser) -> None:
    """Add the options that decide when an alarm is raised, and which seizures count."""
    add_setting(parser, "--sph", "sph_minutes", _DEFAULTS, "the horizon in minutes")
    add_setting(parser, "--threshold", "threshold", _DEFAULTS, "the Firing Power above which an alarm is raised")
    add_setting(parser, "--postictal", "postictal_minutes", _DEFAULTS, "minutes excluded after a seizure")
    add_setting(parser, "--lead-hours", "lead_hours", _DEFAULTS, "hours without a seizure before a lead seizure")


def add_search(parser: ArgumentParser) -> None:
    """Add the options of training, and of its search for the best settings."""
    add_setting(parser, "--sop", "sop_grid", _DEFAULTS, "the preictal periods to search, in minutes")
    add_setting(parser, "--k", "k_grid", _DEFAULTS, "the numbers of features to search")
    add_setting(parser, "--training-seizures", "training_seizures", _DEFAULTS, "how many lead seizures train")
    add_setting(parser, "--seed", "seed", _DEFAULTS, "the same seed gives the same run")
    add_setting(parser, "--c", "c_grid", _DEFAULTS, "svm: the values of C to search")
    add_setting(parser, "--epochs", "epochs", _DEFAULTS, "cnn: the most epochs")
    parser.add_argument("--architecture", choices=ARCHITECTURES, help="cnn: the network (compact)")
    parser.add_argument("--own-sop", action="store_true", help="cnn: search the SOP, rather than take the logistic's")


def add_features(parser: ArgumentParser) -> None:
    """Add the options for computing features from EEG."""
    parser.add_argument("--channels", type=listed(str), default=(), metavar="A,B", help="use only these channels")
    parser.add_argument("--unit", choices=UNITS, default="", help="of channels whose header has no unit of voltage")
    parser.add_argument("--no-filter", dest="filter", action="store_false", help="skip the high-pass and the notch")
    add_setting(parser, "--mains", "mains_hz", _FEATURE_DEFAULTS, "the mains frequencies to notch, in Hz")
    add_setting(parser, "--high-pass", "high_pass_hz", _FEATURE_DEFAULTS, "the high-pass in Hz")
    add_setting(parser, "--window", "window_seconds", _FEATURE_DEFAULTS, "the window in seconds")
    add_setting(parser, "--wavelet-levels", "wavelet_levels", _FEATURE_DEFAULTS, "up to 8")


def add_naming(parser: ArgumentParser) -> None:
    """Add the options that say which patient an import becomes."""
    parser.add_argument("--name", help="the patient's name; the folder's by default")
    parser.add_argument("--replace", action="store_true", help="use this data for a patient that exists")


def add_tables(parser: ArgumentParser) -> None:
    """Add the options for reading a table of seizures."""
    parser.add_argument("--date-order", choices=["dmy", "mdy"], help="how to read a date such as 01/02/2024")
    parser.add_argument(
        "--keep-unrecorded-seizures",
        dest="keep_unrecorded",
        action="store_true",
        help="accept seizures that lie outside every recording",
    )
