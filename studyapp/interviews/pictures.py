"""This module stores the pictures that are uploaded for the steps of a guide."""

import io
from typing import IO

from django.contrib.auth.models import User
from PIL import Image, ImageOps

from pipeline.errors import InputError
from studyapp.core.access import Right, change
from studyapp.core.models import Action, Study
from studyapp.interviews.models import Picture

MAX_PIXELS = 50_000_000
_FORMATS = ["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF"]
_LONGEST_STORED_SIDE = 2560
_NOT_A_PICTURE = "That is not a picture of up to 50 megapixels. Save it as PNG or JPEG."


def add_picture(user: User, study: Study, file: IO[bytes]) -> Picture:
    """Store an image as PNG. Only its pixels are kept, so any place or name in its metadata is gone."""
    image = _read_upright(file)
    image.thumbnail((_LONGEST_STORED_SIDE, _LONGEST_STORED_SIDE))
    pixels_only = Image.frombytes("RGBA", image.size, image.tobytes())
    png = io.BytesIO()
    pixels_only.save(png, "PNG")
    with change(user, study, Action.ADD_PICTURE, Right.INTERVIEW) as entry:
        picture = Picture.objects.of(study).create(study=study, content=png.getvalue())
        return entry.about(picture)


def _read_upright(file: IO[bytes]) -> Image.Image:
    """Return a file's image in RGBA, turned the way that its camera recorded. Its size is checked before decoding."""
    try:
        image = Image.open(file, formats=_FORMATS)
        if image.width * image.height <= MAX_PIXELS:
            return ImageOps.exif_transpose(image).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise InputError(_NOT_A_PICTURE) from None
    raise InputError(_NOT_A_PICTURE)
