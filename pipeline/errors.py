"""The one exception that stands for a problem the user can fix."""


class InputError(ValueError):
    """Input that cannot be used. The message names the file, the place and the remedy."""
