"""Django settings. Importing them reads and writes no file."""

import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured
from django.utils.functional import lazy

from pipeline.errors import missing_extra
from studyapp import home

HOME = home.locate()
SECRET_KEY = lazy(cache(home.secret_key), str)(HOME)
DEBUG = False
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]

# The address of a shared server, whose proxy is on this machine and speaks HTTPS.
PUBLIC_URL = os.environ.get("ICTALENS_URL", "").strip().rstrip("/")
if PUBLIC_URL:
    _url = urlsplit(PUBLIC_URL)
    if _url.scheme != "https" or not _url.hostname or _url.path:
        raise ImproperlyConfigured("ICTALENS_URL must be like https://eeg.example.org, without a path.")
    ALLOWED_HOSTS.append(f"[{_url.hostname}]" if ":" in _url.hostname else _url.hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL.lower()]
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST, SECURE_HSTS_SECONDS = _url.netloc, 365 * 86400
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "studyapp.core",
    "studyapp.runs",
    "studyapp.segments",
    "studyapp.interviews",
    "studyapp.transcripts",
    "studyapp.coding",
    "studyapp.conjectures",
    "studyapp.privacy",
    "studyapp.reports",
    "studyapp.removal",
    "studyapp.demo",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "django_tasks_db",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "studyapp.core.middleware.LoginRequired",
    "studyapp.core.middleware.PrivatePages",
    "studyapp.core.submissions.Submissions",
    "studyapp.core.middleware.ExplainErrors",
]
ROOT_URLCONF = "studyapp.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["studyapp.core.templatetags.submissions"],
        },
    }
]

_SQLITE = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": HOME / "ictalens.sqlite3",
    "OPTIONS": {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    },
}
DATABASES = {"default": dict(dj_database_url.config()) if os.environ.get("DATABASE_URL") else _SQLITE}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if "postgresql" in str(DATABASES["default"]["ENGINE"]) and not find_spec("psycopg"):
    raise ImproperlyConfigured(str(missing_extra("PostgreSQL", "postgres")))
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MAX_UPLOAD_BYTES = 20 * 2**30
DATA_UPLOAD_MAX_NUMBER_FILES = 2000

DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000
WHISPER_MODEL = os.environ.get("ICTALENS_WHISPER", "openai/whisper-small")

JOB_QUEUES = ["quick", "slow"]
TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend", "QUEUES": JOB_QUEUES}}

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "cohort"
LOGOUT_REDIRECT_URL = "login"
# Cookies are shared by all ports of a host, so other local apps must not overwrite these.
SESSION_COOKIE_NAME = "ictalens_session"
CSRF_COOKIE_NAME = "ictalens_csrf"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

# This zone is for the change log. Recordings keep the hospital's wall clock, with no zone.
TIME_ZONE = "UTC"
USE_I18N = False

STATIC_URL = "/static/"
_PLOTLY = find_spec("plotly")
STATICFILES_DIRS = [("plotly", Path(_PLOTLY.origin).parent / "package_data")] if _PLOTLY and _PLOTLY.origin else []
WHITENOISE_USE_FINDERS = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["stderr"], "level": "ERROR"},
    "loggers": {"django": {"level": "ERROR"}},
}
