import json
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import urlencode

from tests.browser.conftest import logged_in
from tests.builders import ictalens

WORDS = 40
SECOND_CODER = """
user = User.objects.create_user("second", password="another pass phrase")
Membership.objects.create(study=Study.objects.get(), user=user, role="coder")
Study.objects.update(blind=False)
"""


def test_two_coders_at_once_lose_nothing(page, server, chromium, tmp_path):
    (tmp_path / "t.txt").write_text("word " * WORDS, "utf-8")
    for arguments in (("import_transcript", tmp_path / "t.txt", "--study", "Both"), ("shell", "-c", SECOND_CODER)):
        result = ictalens(server.home, *arguments)
        assert result.returncode == 0, result.stderr
    server.info |= {"username": "second", "password": "another pass phrase"}
    other = logged_in(chromium.new_context(), server)

    def apply_all(cookies):
        headers = {
            "Cookie": "; ".join(f"{cookie['name']}={cookie['value']}" for cookie in cookies),
            "X-CSRFToken": next(cookie["value"] for cookie in cookies if "csrf" in cookie["name"]),
            "Content-Type": "application/x-www-form-urlencoded",
        }
        for n in range(WORDS):
            connection = HTTPConnection("127.0.0.1", int(server.port))
            values = {"start": 5 * n, "end": 5 * n + 4, "words": "word", "name": f"code {n}"}
            connection.request("POST", "/studies/1/sources/1/codings/", urlencode(values), headers)
            assert connection.getresponse().status == 200
            connection.close()

    with ThreadPoolExecutor() as pool:
        list(pool.map(apply_all, [page.context.cookies(), other.context.cookies()]))
    answer = page.request.get(f"{server.address}studies/1/interviews/1/coding/", headers={"Accept": "application/json"})
    stored = json.loads(answer.body())
    names = {code["id"]: code["name"] for code in stored["codes"]}
    assert len(names) == WORDS
    assert sorted((c["start"], names[c["code"]], c["coder"] == "second") for c in stored["codings"]) == [
        (5 * n, f"code {n}", second) for n in range(WORDS) for second in (False, True)
    ]
