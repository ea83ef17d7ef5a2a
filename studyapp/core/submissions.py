"""What protects every form: a second click repeats the first one's answer, and a stale page is refused.

No view takes part. Django gives each rendering of a page its own CSRF token, so two posts with the same token and
the same values are one submission. A form that edits something also says what it showed, with `{% based_on %}`, and
the write compares that with the database once it holds its lock and has checked the user's rights.
"""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict, dataclass, field
from typing import Any, Self
from weakref import WeakValueDictionary

from django.apps import apps
from django.core import signing
from django.core.cache import cache
from django.db import models
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.csrf import CSRF_TOKEN_LENGTH

from pipeline.errors import InputError
from pipeline.storage import checksum

BASIS_FIELD = "basis"
REMEMBERED_SECONDS = 600


class StalePage(InputError):
    """What a form showed has changed since, so its values were not saved."""

    def __init__(self, message: str, showed: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.showed = showed or {}
        """For each field that has changed, a checksum of the value that the form showed."""

    def is_as_shown(self, name: str, value: object) -> bool:
        """Whether this field has changed in the database, while the sender left it at this value."""
        if self.showed.get(name) == _checksum_of([]):  # There was no row yet, so the field was shown empty.
            return value == ""
        return self.showed.get(name) == _checksum_of([value])


@dataclass(frozen=True)
class Basis:
    """The stored values that a form showed: some fields of the rows that a lookup finds."""

    model: str
    lookup: dict[str, Any]
    checksums: dict[str, str]
    """By the name of each field, a checksum of its values."""

    @classmethod
    def of(
        cls, model: str, lookup: dict[str, Any], fields: list[str], rows: Sequence[models.Model] | None = None
    ) -> Self:
        """The basis of a page that shows `rows`, or else the rows that the lookup finds now."""
        shown = _find(model, lookup, fields) if rows is None else rows
        return cls(
            model, lookup, {name: _checksum_of(row.serializable_value(name) for row in shown) for name in fields}
        )

    @classmethod
    def from_token(cls, token: str) -> Self:
        try:
            return cls(**signing.loads(token, salt=BASIS_FIELD))
        except signing.BadSignature:
            raise StalePage("This page is out of date, so nothing was saved. Open it again.") from None

    def token(self) -> str:
        return signing.dumps(asdict(self), salt=BASIS_FIELD)

    def is_about_the_same_as(self, other: "Basis") -> bool:
        return (self.model, self.lookup, self.checksums.keys()) == (other.model, other.lookup, other.checksums.keys())


def _find(model: str, lookup: dict[str, Any], fields: Iterable[str]) -> list[models.Model]:
    return list(apps.get_model(model)._base_manager.filter(**lookup).only(*fields).order_by("pk"))


def _checksum_of(values: Iterable[object]) -> str:
    """A browser sends line ends as CR LF, whichever were stored."""
    return checksum([str(value).replace("\r\n", "\n") for value in values])[:16]


def _check(bases: Iterable[Basis]) -> None:
    """Raise `StalePage` if any of the values has changed. Its message says what is stored now."""
    showed: dict[str, str] = {}
    sentences: list[str] = []
    for basis in bases:
        rows = _find(basis.model, basis.lookup, basis.checksums)
        now = Basis.of(basis.model, basis.lookup, list(basis.checksums), rows)
        changed = [name for name in basis.checksums if basis.checksums[name] != now.checksums[name]]
        if changed and not rows:
            raise StalePage("Someone removed this after you opened the page, so nothing was saved.")
        showed |= {name: basis.checksums[name] for name in changed}
        if len(rows) == 1:
            sentences += filter(None, (_newer_value(rows[0], name) for name in changed))
    if showed:
        first = "Someone changed this after you opened the page, so nothing was saved."
        raise StalePage(" ".join([first, *sentences, "Check it, and send it again if yours should stand."]), showed)


def _newer_value(row: models.Model, name: str) -> str:
    """A sentence on a free text or a tick box. Participants' names and contact details are neither."""
    value = row.serializable_value(name)
    if isinstance(value, bool):
        return f"“{name.replace('_', ' ').capitalize()}” is now {'ticked' if value else 'not ticked'}."
    if isinstance(value, str) and name in getattr(row, "WORDS", ()):
        return f"Its {name} is now “{value}”."
    return ""


@dataclass
class Submission:
    """A post that is being answered."""

    tokens: list[str] = field(default_factory=list)
    """The signed bases that came with it."""
    was_checked: bool = False
    was_stale: bool = False
    wrote: bool = False


_current: ContextVar[Submission | None] = ContextVar("submission", default=None)


@contextmanager
def guarded_write() -> Iterator[None]:
    """Around a write, inside its transaction: raise `StalePage` if the form that asked for it showed old values."""
    submission = _current.get() or Submission()
    if not submission.was_checked:  # A submission's later writes come after its own changes.
        submission.was_checked = True
        try:
            _check(map(Basis.from_token, submission.tokens))
        except StalePage:
            submission.was_stale = True
            raise
    yield
    submission.wrote = True


def token_for(basis: Basis) -> str:
    """What a form sends back. One that is shown again, with a mistake marked, keeps the basis it first had."""
    submission = _current.get()
    if submission and not submission.was_stale:
        for token in submission.tokens:
            try:
                if Basis.from_token(token).is_about_the_same_as(basis):
                    return token
            except StalePage:
                continue
    return basis.token()


def forget_answers() -> None:
    """Drop the remembered answers, which may hold words that have just been erased."""
    cache.clear()


class Submissions:
    """The middleware. One process serves a data folder, so its memory is enough to tell a second click."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response
        self._locks: WeakValueDictionary[str, Any] = WeakValueDictionary()
        self._guard = threading.Lock()

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if request.method != "POST" or not request.user.is_authenticated or "HX-Request" in request.headers:
            return self.get_response(request)
        key = _key_of(request)
        submission = Submission(request.POST.getlist(BASIS_FIELD))
        if key is None:
            return self._answer(request, submission)
        with self._guard:
            lock = self._locks.setdefault(key, threading.RLock())
        with lock:
            if earlier := cache.get(key):
                return HttpResponse(earlier["content"], status=earlier["status"], headers=earlier["headers"])
            response = self._answer(request, submission)
            if isinstance(response, HttpResponse) and _took_effect(submission, response):
                answer = {"content": response.content, "status": response.status_code, "headers": {**response.headers}}
                cache.set(key, answer, REMEMBERED_SECONDS)
            return response

    def _answer(self, request: HttpRequest, submission: Submission) -> HttpResponseBase:
        outer = _current.set(submission)
        try:
            response = self.get_response(request)
        finally:
            _current.reset(outer)
        if submission.was_stale:
            response.status_code = 409
        return response


def _took_effect(submission: Submission, response: HttpResponse) -> bool:
    """A form that succeeds redirects, unless it has something to show only once."""
    return response.status_code == 302 or (submission.wrote and response.status_code < 300)


def _key_of(request: HttpRequest) -> str | None:
    """What is equal for two clicks on one form. A script's post has a key only if it sends one of its own."""
    token = request.POST.get("csrfmiddlewaretoken", "")
    is_from_a_page = len(token) == CSRF_TOKEN_LENGTH  # The cookie's own, shorter value is the same for every post.
    once = token if is_from_a_page else request.headers.get("Idempotency-Key")
    if not once:
        return None
    files = [(file.name, file.size) for _, sent in request.FILES.lists() for file in sent]
    return checksum(request.user.pk, request.get_full_path(), once, list(request.POST.lists()), files)
