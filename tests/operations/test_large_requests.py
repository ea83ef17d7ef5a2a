"""The real server takes a large body only from someone who is logged in."""

import socket
from contextlib import suppress

import pytest

from studyapp.interviews.actions import MAX_ANSWER_LENGTH
from tests.operations.conftest import shell
from tests.serving import Server, Visitor

MEGABYTE = b"x" * 10**6
PASSWORD = "a long enough phrase"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("large") / "home").start()
    yield running
    running.kill()


def start_post(server, *headers):
    connection = socket.create_connection(("127.0.0.1", int(server.port)), timeout=10)
    connection.sendall("\r\n".join(["POST /import/ HTTP/1.1", "Host: localhost", *headers, "", ""]).encode())
    return connection


def answer_to_offer(server, session_key, size=10**9):
    """The status with which the server meets an offer of a large body, of which nothing has been sent."""
    headers = [f"Content-Length: {size}", "Expect: 100-continue", f"Cookie: ictalens_session={session_key}"]
    with start_post(server, *headers) as connection:
        return int(connection.recv(100).split()[1])


def session_of(visitor):
    return visitor.session.cookies["ictalens_session"]


def test_a_stranger_is_refused_before_sending_anything(server):
    with start_post(server, f"Content-Length: {10**9}") as connection:
        assert b" 413 " in connection.recv(100)


@pytest.mark.parametrize("size", [10**9, 10**12])
@pytest.mark.parametrize("session_key", ["", "a" * 32, "a" * 16 + "\\000"])
def test_a_stranger_is_not_asked_to_continue(server, session_key, size):
    assert answer_to_offer(server, session_key, size) == 413


def test_a_strangers_chunked_body_is_cut_off(server):
    sent = 0
    with start_post(server, "Transfer-Encoding: chunked") as connection, suppress(ConnectionError):
        while sent < 100:
            connection.sendall(b"%x\r\n%s\r\n" % (len(MEGABYTE), MEGABYTE))
            sent += 1
    assert sent < 30  # The system's buffers hold some megabytes that the server never reads.


def test_a_stranger_can_send_as_much_as_a_participants_longest_answer(server):
    visitor = Visitor(server)
    visitor.post("logout/")
    assert visitor.post("login/", {"text": "😀" * MAX_ANSWER_LENGTH}).status_code == 200


def test_an_account_sends_large_bodies_whole_or_chunked(server):
    visitor = Visitor(server)
    assert answer_to_offer(server, session_of(visitor)) == 100
    assert visitor.post("studies/", {"name": "Whole"}, {"padding": MEGABYTE * 5}).status_code == 302
    assert visitor.post("studies/", iter([MEGABYTE] * 5)).status_code == 200


@pytest.mark.parametrize("ending", ["is_active=False", "password='changed'"])
def test_a_session_that_has_ended_counts_as_a_strangers(server, ending):
    username = ending[:8]
    shell(server.home, f"User.objects.create_user({username!r}, password={PASSWORD!r})")
    session_key = session_of(Visitor(server, username=username, password=PASSWORD))
    assert answer_to_offer(server, session_key) == 100
    shell(server.home, f"User.objects.filter(username={username!r}).update({ending})")
    assert answer_to_offer(server, session_key) == 413


def test_a_generated_password_allows_no_large_body(tmp_path):
    server = Server(tmp_path).start()
    try:
        visitor = Visitor(server, username="admin", password=server.info["password"])
        assert answer_to_offer(server, session_of(visitor)) == 413
    finally:
        server.kill()
