"""What protects every form: a second click repeats the first one's answer, and a stale page is refused.

No view takes part. Django gives each rendering of a page its own CSRF token, so two posts with the same token and
the same values are one submission. A form that edits something also says what it showed, with `{% based_on %}`, and
the write compares that with the database once it holds its lock and has checked the user's rights.
"""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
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


@dataclass(frozen=True)
class Basis:
    """The stored values that a form showed: some fields of the rows that a lookup finds."""

    model: str
    lookup: dict[str, Any]
    fields: list[str]
    checksum: str

    @classmethod
    def of(
        cls, model: str, lookup: dict[str, Any], fields: list[str], rows: Iterable[models.Model] | None = None
    ) -> Self:
        """The basis of a page that shows `rows`, or else the rows that the lookup finds now."""
        shown = _find(model, lookup, fields) if rows is None else rows
        return cls(model, lookup, fields, _checksum_of(shown, fields))

    @classmethod
    def from_token(cls, token: str) -> Self:
        try:
            return cls(**signing.loads(token, salt=BASIS_FIELD))
        except signing.BadSignature:
            raise StalePage("This page is out of date, so nothing was saved. Open it again.") from None

    def token(self) -> str:
        return signing.dumps(asdict(self), salt=BASIS_FIELD)

    def is_about_the_same_as(self, other: "Basis") -> bool:
        return (self.model, self.lookup, self.fields) == (other.model, other.lookup, other.fields)

    def check(self) -> None:
        """Raise `StalePage` if the values have changed. Its message quotes the newer text."""
        rows = _find(self.model, self.lookup, self.fields)
        if _checksum_of(rows, self.fields) == self.checksum:
            return
        if not rows:
            raise StalePage("Someone removed this after you opened the page, so nothing was saved.")
        sentences = ["Someone changed this after you opened the page, so nothing was saved."]
        if len(rows) == 1:
            sentences += _newer_words(rows[0], self.fields)
        raise StalePage(" ".join([*sentences, "Check it, and send yours again if it should still stand."]))


def _find(model: str, lookup: dict[str, Any], fields: Sequence[str]) -> list[models.Model]:
    return list(apps.get_model(model)._base_manager.filter(**lookup).only(*fields).order_by("pk"))


def _checksum_of(rows: Iterable[models.Model], fields: Sequence[str]) -> str:
    return checksum([[str(row.serializable_value(name)) for name in fields] for row in rows])[:24]


def _newer_words(row: models.Model, fields: Sequence[str]) -> list[str]:
    """A sentence for each of the row's free texts. Names and contact details are not among those."""
    texts = {name: getattr(row, name) for name in fields if name in getattr(row, "WORDS", ())}
    return [f"Its {name} is now “{text}”." for name, text in texts.items() if text and isinstance(text, str)]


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
            for token in submission.tokens:
                Basis.from_token(token).check()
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
