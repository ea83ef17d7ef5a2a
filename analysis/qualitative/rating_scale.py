"""This module defines the scale of every rating. It loads no library, so that the web app's models can use it."""

POINTS = 5
MIDDLE_POINT = 3
