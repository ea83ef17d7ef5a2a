"""Using pages as a browser without scripts does: reading their forms, and sending them."""

import io
import re
import zipfile
from dataclasses import dataclass
from urllib.parse import urljoin

import lxml.html


@dataclass
class PageForm:
    """One form of a page, with the values that a browser would send."""

    action: str
    values: dict
    buttons: dict
    """By its words, each button's name, its value and where it sends the form."""

    def send(self, client, button=None, follow=False, **values):
        name, value, action = self.buttons[button] if button else next(iter(self.buttons.values()))
        pressed = {name: value} if name else {}
        return client.post(action or self.action, self.values | values | pressed, follow=follow)


def forms_on(response):
    address = response.request["PATH_INFO"] + "?" * bool(response.request["QUERY_STRING"])
    address += response.request["QUERY_STRING"]
    forms = []
    for form in lxml.html.fromstring(response.content).xpath("//form[@method='post']"):
        values = {}
        for name, value in form.form_values():
            values.setdefault(name, []).append(value.removeprefix("\n"))
        buttons = {
            " ".join(button.text_content().split()): (
                button.get("name"),
                button.get("value", ""),
                button.get("formaction"),
            )
            for button in form.xpath(".//button[not(@type='button') and not(@disabled)]")
        }
        forms.append(PageForm(urljoin(address, form.get("action", "")), values, buttons))
    return forms


def form_with(response, button):
    """The first form of the page that has this button."""
    found = [form for form in forms_on(response) if button in form.buttons]
    assert found, (button, response.status_code, [list(form.buttons) for form in forms_on(response)])
    return found[0]


def press(client, address, button, follow=False, **values):
    return form_with(client.get(address), button).send(client, button, follow, **values)


def crawl(client, start, within="/", skip="^$"):
    """Every page and file that links lead to from `start`, by address."""
    found = {}
    waiting = [start]
    while waiting:
        address = waiting.pop(0)
        if address in found or not address.startswith(within) or re.search(skip, address):
            continue
        response = found[address] = client.get(address)
        assert response.status_code < 500, address
        if response.status_code == 200 and response["Content-Type"].startswith("text/html"):
            links = lxml.html.fromstring(response.content).xpath("//a/@href")
            waiting += [urljoin(address, link).partition("#")[0] for link in links]
    return found


def text_of_file(content):
    """All that a file holds, unpacked if it is a zip, as Word, Excel and REFI-QDA files are."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return content.decode(errors="replace")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return " ".join(text_of_file(archive.read(name)) for name in archive.namelist())
