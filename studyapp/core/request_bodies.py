"""Checking who sends a large request before taking it.

Waitress stores a request's whole body, on disk if it is large, before Django sees any of it. So no middleware can keep
a stranger from filling the disk, and the check has to be made where waitress parses the request.
"""

import logging
from functools import cached_property

from django.conf import settings
from django.contrib.auth import HASH_SESSION_KEY, SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.backends.db import SessionStore
from django.db import Error, connection
from django.http import parse_cookie
from django.utils.crypto import constant_time_compare
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import RequestEntityTooLarge

from studyapp.core.accounts import must_set_password

MAX_ANONYMOUS_BYTES = 1_500_000
"""The largest body that anyone may send. A participant's longest answer, with every character escaped, is 1.2 MB."""
logger = logging.getLogger(__name__)


class _CheckingParser(HTTPRequestParser):
    """A parser that ends a request as soon as its declared or received size is more than its sender may send."""

    def received(self, data: bytes) -> int:
        consumed: int = super().received(data)
        size = max(self.content_length, self.body_bytes_received)  # A chunked body declares no length.
        if size > MAX_ANONYMOUS_BYTES and not self._is_from_an_account:
            self.error = RequestEntityTooLarge("You are logged out, so this is too large. Log in, and send it again.")
            self.completed = True
        if self.error:
            self.expect_continue = False  # Waitress would otherwise ask for the refused body, and store it.
        return consumed

    @cached_property
    def _is_from_an_account(self) -> bool:
        session_key = parse_cookie(self.headers.get("COOKIE", "")).get(settings.SESSION_COOKIE_NAME)
        try:
            return _is_logged_in(SessionStore(session_key))
        except Error:
            logger.exception("The sender of a large request could not be checked")
            return False
        finally:
            connection.close()  # This thread serves no Django request, so nothing else would renew its connection.


class CheckingChannel(HTTPChannel):
    """A connection that takes a large body only from someone who is logged in."""

    parser_class = _CheckingParser


def _is_logged_in(session: SessionStore) -> bool:
    """Make Django's checks of a session, but only by reading.

    Django's `get_user` deletes an outdated session. That could wait for another writer, in the one thread that reads
    from every connection.
    """
    user_id = session.get(SESSION_KEY)
    if user_id is None:
        return False
    user = User.objects.filter(pk=user_id, is_active=True).first()
    if user is None or must_set_password(user):
        return False
    return constant_time_compare(session.get(HASH_SESSION_KEY, ""), user.get_session_auth_hash())
