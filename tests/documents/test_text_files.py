import json
import random

import pytest

from citeloop.documents import UnreadableError
from citeloop.passages import cells
from tests.documents.files import texts

HANDBOOK = """# Handbook

Read **all** of it.

## Leave

• One

• Two

### *Sick* leave

Call by nine.

```sh
# not a heading
```

## Nothing is refunded

## Pay
Monthly.
"""


def test_markdown_passages_are_the_files_own_characters_under_their_headings(read):
    document = read("a.md", HANDBOOK)
    assert (document.title, document.text) == ("Handbook", HANDBOOK)
    assert [(passage.location, passage.text) for passage in document.passages] == [
        (None, "Read **all** of it."),
        ("Leave", "• One\n\n• Two"),
        ("Leave > Sick leave", "Call by nine.\n\n```sh\n# not a heading\n```"),
        ("Nothing is refunded", "Nothing is refunded"),
        ("Pay", "Monthly."),
    ]
    assert [passage.position for passage in document.passages] == [0, 1, 2, 3, 4]


def test_windows_line_ends_change_nothing(read):
    assert read("a.md", HANDBOOK.replace("\n", "\r\n")) == read("a.md", HANDBOOK)


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("---\ntitle: 'Travel'\n---\nBook early.", "Travel"),
        ("Travel\n======\n\nBook early.", "Travel"),
        ("# Scope\nAll.\n# Rules\nNone.", "travel policy KV-2014"),
        ("Book early.", "travel policy KV-2014"),
    ],
)
def test_the_title_is_the_documents_own_or_else_the_file_name(read, text, title):
    assert read("travel-policy_KV-2014.md", text).title == title


def test_rows_of_a_long_table_stay_whole_and_carry_their_column_names(read):
    rows = [f"| Thing {number} | {number} | 1 |" for number in range(200)]
    rows[179] = "| Lantern | 45 | 12 |"
    table = "\n".join(["| Item | Price | Stock |", "|---|---|---|", *rows])
    before, *middle, after = read("stock.md", f"Before.\n\n{table}\n\nAfter.").passages
    assert (before.text, after.text, after.header) == ("Before.", "After.", "")
    assert [row for passage in middle for row in passage.text.split("\n")] == rows
    assert all(cells(passage.header) == ["Item", "Price", "Stock"] for passage in middle)
    assert max(passage.text.count("\n") for passage in middle) == 7


@pytest.mark.parametrize("rest", ["", "| Seats | 12 |\n"])
@pytest.mark.parametrize("first", ["| Notice period | 45 days |", "| Supplier | Acme |"])
def test_the_first_row_of_a_key_and_value_table_can_be_quoted(read, first, rest):
    assert first in texts(read("terms.md", f"{first}\n|---|---|\n{rest}"))[0]


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16", "utf-8-sig", "utf-8"])
@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.csv", "a.html"])
def test_every_encoding_gives_the_same_text(read, name, encoding):
    assert texts(read(name, "仓库周六休息".encode(encoding))) == ["仓库周六休息"]


def test_the_padding_of_an_export_is_left_out(read):
    document = read("a.csv", "Plan,City,Fee\nGold,Zürich\0,40\nSilver,Oslo,12\nBronze,Bern,5\n")
    assert texts(document)[0].startswith("Gold | Zürich | 40\n")


def test_a_short_windows_file_keeps_its_euro_sign(read):
    assert read("a.txt", "The deposit is €300".encode("cp1252")).text == "The deposit is €300"


@pytest.mark.parametrize("data", [random.Random(1).randbytes(500), bytes(range(128, 256)) * 3])
def test_noise_is_refused_and_not_read_as_text(read, data):
    with pytest.raises(UnreadableError, match="not text in any known encoding"):
        read("a.txt", data)


def test_a_corpus_has_a_document_a_line_and_names_its_bad_lines(reading):
    records = [
        {"id": "a", "title": "", "text": "# Hours\n\nOpen at\u2028eight."},
        {"id": 7, "title": "Lima", "text": "Open at ten."},
        {"id": "a", "text": "Again."},
        {"id": "b"},
    ]
    lines = "\n".join(json.dumps(record, ensure_ascii=False) for record in records) + "\n\n{oops\n"
    found = reading("c.jsonl", lines)
    assert [(each.source, each.title, texts(each)) for each in found.documents] == [
        ("c.jsonl#a", "", ["Open at\u2028eight."]),
        ("c.jsonl#7", "Lima", ["Open at ten."]),
    ]
    assert [(each.source, each.reason) for each in found.skipped] == [
        ("c.jsonl", "line 3 repeats the id 'a'"),
        ("c.jsonl", 'line 4 has no "text"'),
        ("c.jsonl", "line 6 is not a JSON object (put one on each line, with no comma after it)"),
    ]
    alone = reading("c.jsonl", lines, alone=True)
    assert [each.passages[0].source for each in alone.documents] == ["a", "7"]
