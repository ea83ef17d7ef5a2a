"""The product's settings, kept away from the real home folder."""

from studyapp.settings import *  # noqa: F403

SECRET_KEY = "only for tests"
HOME = None  # The `home` fixture gives each test its own.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Do not scan the static files for each test client.
