import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.qualitative.privacy.contacts import numbers_in, other_parts_of_contact, parts_of_contact
from analysis.qualitative.privacy.names import forms_of_person, inflections_in, is_full_name
from analysis.qualitative.privacy.phrases import PhraseFinder
from analysis.qualitative.privacy.shared_runs import is_anonymised_form_of, runs_of, spans_of
from analysis.qualitative.privacy.suggestions import suggest

SAID = (
    "Great Ormond Street Hospital is where I trained. That was great, really great. Great idea. At GOSH we tried "
    "a Random Forest and XGBoost on the EEG, and gave Keppra. Dr Li said so, and Li knows. Ask Ymre, or ymre oss: "
    "y.oss@ward.example, +351 912 345 678. Zelda Qorvath and Dr. Qorvath saw 0.75 on 2020-01-31."
)


def found(phrases, text):
    return [text[match.start : match.end] for match in PhraseFinder(phrases).find(text) if not match.is_doubtful]


def test_only_known_people_addresses_and_numbers_are_certain():
    suggestions = suggest([SAID], {"her": forms_of_person("Ymre Oss")})
    certain = [each.forms for each in suggestions if each.is_certain]
    assert certain == [("Ymre Oss", "Ymre", "Oss"), ("y.oss@ward.example",), ("+351 912 345 678",)]


def test_each_person_or_place_is_offered_once_with_its_true_count():
    offered = {each.forms: each.count for each in suggest([SAID], {})}
    assert offered["Great Ormond Street Hospital", "GOSH"] == 2
    assert offered["Dr Li", "Li"] == 2
    assert offered["Zelda Qorvath", "Dr. Qorvath"] == 2
    assert not {"Great", "EEG", "Ask"} & {form for forms in offered for form in forms}


def test_a_surname_that_two_known_people_share_is_neithers():
    known = {"a": forms_of_person("Ana Santos"), "b": forms_of_person("Rui Santos")}
    suggestions = suggest(["Ana Santos met Rui, and then Santos left."], known)
    assert [(each.key, each.forms) for each in suggestions] == [
        ("a", ("Ana Santos", "Ana")),
        ("b", ("Rui",)),
        ("", ("Santos",)),
    ]


def test_nothing_is_certain_in_real_interviews_that_name_nobody(real_data):
    for path in (real_data / "interviews").glob("*.txt"):
        assert [each for each in suggest([path.read_text("utf-8")], {}) if each.is_certain] == []


@pytest.mark.parametrize(
    ("phrase", "text", "expected"),
    [
        ("Ann", "Annual, Joann, Ann's, ANN", ["Ann", "ANN"]),
        ("José", "Jose\u0301, jose and JOSÉ", ["Jose\u0301", "jose", "JOSÉ"]),
        ("Jose", "José", ["José"]),
        ("Will", "Will will know", ["Will"]),
        ("Name", "[Name 1] has a Name", ["Name"]),
        ("O'Brien", "O’Brien", ["O’Brien"]),
        ("Ana Reis", "Ana\nReis", ["Ana\nReis"]),
        ("王伟", "我问了王伟医生", ["王伟"]),
        ("Йован", "Спроси И\u0306ован", ["И\u0306ован"]),
        ("+351 912 345 678", "on 912345678 or +351912345678.", ["912345678", "+351912345678"]),
        ("020 7405 9200", "on +44 20 7405 9200 or (020) 7405-9200", ["+44 20 7405 9200", "(020) 7405-9200"]),
    ],
)
def test_a_phrase_is_found_whole_however_it_is_typed(phrase, text, expected):
    assert found([phrase], text) == expected


@pytest.mark.parametrize(
    "text",
    ["2019-2020", "2020-01-31", "31.01.2020", "0.1234567", "1 000 000", "1 234 567", "10 20 30 40 50", "1000-2000"],
)
def test_dates_and_amounts_are_nobodys_number(text):
    assert numbers_in(f"about {text} or so") == []


@pytest.mark.parametrize("text", ["555-1234", "912345678", "06 12 34 56 78", "(415) 555-2671", "943 476 5919"])
def test_telephone_and_record_numbers_are_found(text):
    assert numbers_in(f"on {text} or so") == [text]


def test_contact_details_and_labels():
    details = "Mail: a@b.example; 555 1234\nFlat 3 Mill House"
    assert parts_of_contact(details) == ["a@b.example", "555 1234", "Flat 3 Mill House"]
    labels = ["Maria da Silva", "Speaker 1", "Guest", "EEG Technician", "[Person 1]"]
    assert [label for label in labels if is_full_name(label)] == ["Maria da Silva"]


WORDS = st.lists(st.sampled_from(["a", "B", "é"]), max_size=30)


@given(WORDS, WORDS)
def test_shared_runs_agree_with_a_plain_search(said, written):
    folded = " ".join(said).lower()
    starts = [n for n in range(len(written) - 5) if " ".join(written[n : n + 6]).lower() in folded]
    expected = {3 * (n + offset) for n in starts for offset in range(6)}
    spans = spans_of(set(runs_of(" ".join(said))), ", ".join(written))
    assert {place for start, end in spans for place in range(start, end) if place % 3 == 0} == expected


def test_an_anonymised_text_is_recognised_in_its_original():
    original = "I asked Ana Reis about the alarm, and she agreed."
    assert is_anonymised_form_of("I asked [Person 1] about the alarm, and she agreed.", original)
    assert not is_anonymised_form_of("I asked [Person 1] about the alarm, and he agreed.", original)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Will Power", "Will you trust the Firing Power? Will said so, and I asked Will.", ["Will", "Will"]),
        ("Nguyễn Văn An", "An EEG helps. Van drivers do not, said An.", ["An"]),
        ("प्रिया शर्मा", "प्रिया ने शर्त और शराब कहा", ["प्रिया"]),
        ("Søren Łukasiewicz", "Soren, Soeren and Lukasiewicz", ["Soren", "Soeren", "Lukasiewicz"]),
        ("Jürgen Weiß", "Juergen Weiss, or WEISS", ["Juergen Weiss", "WEISS"]),
        ("Juergen Weiss", "Jürgen, or Weiß", ["Jürgen", "Weiß"]),
        ("王小明", "我问了小明", ["小明"]),
    ],
)
def test_a_known_name_is_told_from_ordinary_words_in_any_spelling(name, text, expected):
    assert found(forms_of_person(name), text) == expected


def test_inflected_names_are_found_as_possibilities():
    forms = ["Ольга", "Иванова", "Jürgen", "محمد"]
    text = "С Ольгой Ивановой, Jürgens Idee, لمحمد, a jurgenite and a Jury."
    assert inflections_in(text, forms) == ["Ольгой", "Ивановой", "Jürgens", "لمحمد"]


def test_only_contact_details_that_identify_someone_are_certain():
    details = "@msantos_eeg, Intensive care"
    assert parts_of_contact(details) == ["@msantos_eeg"]
    assert other_parts_of_contact(details) == ["Intensive care"]
