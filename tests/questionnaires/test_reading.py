import json
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.styles import Font

from citeloop.errors import InputError
from citeloop.questionnaires import Layout, Questionnaire, read_questionnaire
from citeloop.records import Question
from citeloop.storage import office
from tests.questionnaires.support import parts, repack, save

FIRST, SECOND = "How long are backups kept?", "Who audits you, and when?"
CLEAN = f'ID,Question,Notes\n007,{FIRST},x\n8,"{SECOND}",\n'


def read(path, **layout):
    return read_questionnaire(Path(path), Layout(**layout)).questions


def texts(path, **layout):
    return [question.text for question in read(path, **layout)]


def written(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("ID,Question", " id , QUESTION: "),
        CLEAN.replace(" ", "\xa0"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-8-sig"),
        "Security questions\nSent to,Acme\n\n" + CLEAN,
        "Questions,,\n" + CLEAN,
        f"ID;Question;Notes\n007;{FIRST};x\n8;{SECOND};\n",
        f"Notes\tQuestion text\tQuestion no.\nx\t{FIRST}\t007\n\t{SECOND}\t8\n",
        f'007,{FIRST}\n8,"{SECOND}"\n',
        f'Item,Topic\n007,{FIRST}\nItem,Topic\n8,"{SECOND}"\n',
    ],
)
def test_a_csv_file_reads_the_same_however_it_was_saved(content):
    assert [(q.id, q.text) for q in read(written("q.csv", content))] == [
        ("007", FIRST),
        ("8", SECOND),
    ]


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16", "utf-8-sig", "utf-8"])
def test_chinese_reads_the_same_in_each_encoding(encoding):
    content = "序号,问题,回答\n1,仓库周六休息吗？,\n2,如果是，请说明原因。,\n".encode(encoding)
    assert read(written("q.csv", content)) == [
        Question(id="1", text="仓库周六休息吗？"),
        Question(id="2", text="如果是，请说明原因。", previous="仓库周六休息吗？"),
    ]


@pytest.mark.parametrize("header", ["", "question\n"])
def test_commas_in_a_typed_list_are_punctuation(header):
    lines = [FIRST, SECOND, "Do you have 1,000 staff?"]
    assert texts(written("q.csv", header + "\n".join(lines))) == lines


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.csv", CLEAN),
        ("q.csv", f'Question,Notes\n{FIRST},x\n"{SECOND}",\n'),
        ("q.csv", f"Question\n{FIRST}\n{SECOND}\n"),
        ("q.csv", f"{FIRST}\n{SECOND}\n"),
        ("q.md", f"Questions\n{FIRST}\n---\n{SECOND}\n"),
        ("q.jsonl", f'{{"question": "{FIRST}"}}\n{{"question": "{SECOND}"}}\n'),
    ],
)
def test_fences_and_rules_are_not_questions(name, content):
    assert texts(written(name, f"```{Path(name).suffix[1:]}\n{content}```\n")) == [FIRST, SECOND]


def test_text_has_one_question_on_each_line():
    content = f"Questions\r\n# Backups\r\n1. {FIRST}\r\n\r\n- {SECOND}"
    assert read(written("q.txt", content)) == [
        Question(id="1", text=FIRST, section="Backups"),
        Question(id="2", text=SECOND, section="Backups"),
    ]


def test_json_lines_keep_their_ids_and_fields():
    lines = [
        {"id": "007", "question": FIRST, "answers": ["35"]},
        {"ID": 0, "Question": "A\u2028b?"},
    ]
    content = "\n\n".join(json.dumps(line, ensure_ascii=False) for line in lines)
    questionnaire = read_questionnaire(Path(written("q.jsonl", content)))
    assert [(q.id, q.text) for q in questionnaire.questions] == [("007", FIRST), ("0", "A\u2028b?")]
    assert questionnaire.cells(questionnaire.questions[0])["answers"] == '["35"]'


def test_an_elaborate_workbook(elaborate):
    questionnaire = read_questionnaire(elaborate)
    first, second, *rest = questionnaire.questions
    assert first == Question(id="007", text="Do you back up data?", section="Backups")
    assert second.previous == first.text
    assert [question.id for question in rest] == ["009", "010", "011", "012", "013"]
    assert questionnaire.cells(first) == {
        "Ref": "007",
        "Question": first.text,
        "Response": "",
        "Notes": "Ask IT",
    }


def test_every_sheet_with_questions_is_read_and_no_other():
    sheets = {
        "Read me": [["Instructions"], ["Please answer every question."], ["Do not add rows."]],
        "A": [["No.", "Question"], [1, FIRST]],
        "B": [["Part B"], ["No.", "Subject", "Reply"], [1, SECOND], [2, "Describe your office."]],
    }
    save("q.xlsx", sheets)
    assert [question.id for question in read("q.xlsx")] == ["A!1", "B!1", "2"]
    assert texts("q.xlsx", sheet="a") == [FIRST]
    with pytest.raises(InputError, match="Its sheets are: Read me, A, B"):
        read("q.xlsx", sheet="C")


def test_titles_are_sections_and_terse_items_are_questions():
    rows = [["Question"], ["Company"], ["Legal name"], [FIRST], ["Part 2: Audits"], [SECOND]]
    book = openpyxl.load_workbook(save("q.xlsx", rows))
    book.active["A2"].font = Font(bold=True)
    book.save("q.xlsx")
    assert [(q.section, q.text) for q in read("q.xlsx")] == [
        ("Company", "Legal name"),
        ("Company", FIRST),
        ("Part 2: Audits", SECOND),
    ]


def test_numbering_tells_sections_from_questions(suffix):
    rows = [["#", "Question"], ["1", "Data"], ["1.1", FIRST], ["", "Audits"], ["2.1", "Last audit"]]
    assert [(q.id, q.section) for q in read(save("q" + suffix, rows))] == [
        ("1.1", "Data"),
        ("2.1", "Audits"),
    ]


def test_doubt_lists_the_candidates_and_flags_settle_it(suffix):
    rows = [["Key", "Question (English)", "问题"], ["c", FIRST, "备份保留多久？"]]
    path = save("q" + suffix, rows)
    with pytest.raises(InputError, match=r"B 'Question \(English\)', C '问题'.*--question-column"):
        read(path)
    assert texts(path, question_column="QUESTION (english)") == [FIRST]
    assert texts(path, question_column="c") == ["备份保留多久？"]


def test_the_header_row_can_be_given(suffix):
    path = save("q" + suffix, [["Form", "2027", "v2"], ["Item", "Wanted"], ["a", "Legal name"]])
    assert texts(path, header_row=2, question_column="B") == ["Legal name"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("q.csv", "Name,Price\nTea,3\n", "no question column.*A 'Name', B 'Price'"),
        ("q.csv", "ID,Question\n", "has no questions"),
        ("q.csv", "", "has no questions"),
        ("q.txt", "\n \n", "has no questions"),
        ("q.csv", bytes(range(256)) * 9, "Cannot read q.csv.*UTF-8"),
        ("q.xlsx", "Question\nWhy?", "damaged"),
        ("q.xlsx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("q.ods", "x", "Save it as .xlsx"),
        ("q.jsonl", '{"question": "Why?"}\n[1]', "Line 2 of q.jsonl is not a JSON object"),
        ("q.jsonl", '{"prompt": "Why?"}', "has no 'question'.*prompt"),
    ],
)
def test_bad_input_is_named_in_one_line(name, content, message):
    with pytest.raises(InputError, match=message) as caught:
        read(written(name, content))
    assert "\n" not in str(caught.value)


def test_a_missing_file_is_named():
    with pytest.raises(InputError, match=r"Cannot read gone\.xlsx"):
        read("gone.xlsx")


def test_any_damaged_part_of_a_workbook_is_found_on_reading(elaborate):
    contents = parts(elaborate)
    for name in ("[Content_Types].xml", "xl/styles.xml", "xl/drawings/drawing1.xml"):
        repack("q.xlsx", {**contents, name: contents[name][:200]})
        with pytest.raises(InputError, match="damaged"):
            read("q.xlsx")


def test_the_size_limit_counts_a_workbook_unpacked(elaborate, monkeypatch):
    monkeypatch.setattr(office, "LARGEST_UNPACKED", elaborate.stat().st_size)
    with pytest.raises(InputError, match="split it"):
        read(elaborate)


@settings(derandomize=True, max_examples=60)
@given(st.lists(st.sampled_from([None, "1", "2", "2 (2)", "a"]), max_size=8))
def test_ids_are_unique_and_a_given_one_is_kept_where_it_first_stands(labels):
    asked = ["Why?" if label is None else Question(id=label, text="Why?") for label in labels]
    ids = [question.id for question in Questionnaire.of(asked).questions]
    assert len(set(ids)) == len(labels)
    assert all(ids[labels.index(label)] == label for label in labels if label)


def test_importing_loads_no_workbook_library():
    program = "import sys, citeloop.questionnaires; print({'lxml', 'openpyxl'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


@pytest.mark.parametrize("name", ["q.csv", "q.xlsx", "q.jsonl"])
def test_a_question_may_name_its_document_and_type(name):
    rows = [
        ["Question", "Document", "TYPE"],
        [FIRST, "2024/a.pdf", "Duration"],
        ["Is it renewed?", "", "Yes / No"],
        [SECOND, "b.pdf", "Mandatory"],
    ]
    if name == "q.jsonl":
        written(name, "\n".join(json.dumps(dict(zip(rows[0], r, strict=True))) for r in rows[1:]))
    else:
        save(name, rows)
    assert [(q.document, q.type) for q in read(name)] == [
        ("2024/a.pdf", "duration"),
        (None, "yes/no"),
        ("b.pdf", None),
    ]


def with_types(name, types):
    rows = [{"Question": f"What is fact {n}?", "Type": type} for n, type in enumerate(types, 1)]
    if name == "q.jsonl":
        written(name, "\n".join(map(json.dumps, rows)))
    else:
        save(name, [list(rows[0]), *(list(row.values()) for row in rows)])
    return read_questionnaire(Path(name))


@pytest.mark.parametrize("name", ["q.csv", "q.jsonl"])
@pytest.mark.parametrize(
    ("slip", "meant"), [("dtae", "date"), ("Duraton", "duration"), ("interger", "number")]
)
def test_a_misspelt_type_is_refused(name, slip, meant):
    with pytest.raises(InputError, match=f"Question 2 of {name} .* '{slip}'. Write {meant},"):
        with_types(name, ["", slip])


@pytest.mark.parametrize(
    "types", [["Mandatory", "Optional"], ["Data", "Test"], ["Current", "Planned"]]
)
def test_a_customers_own_type_column_is_passed_over(types):
    found = with_types("q.csv", types)
    assert ([question.type for question in found.questions], found.left_out) == ([None, None], [])


def test_another_word_among_types_is_named():
    found = with_types("q.csv", ["Dates", "Free-text", "Multiple choice"])
    assert [question.type for question in found.questions] == ["date", "text", None]
    assert found.left_out[0].startswith("Left out the type 'Multiple choice': the types are yes/no")


def test_a_space_may_stand_before_a_quoted_cell():
    written("q.csv", f'ID, Question, Notes\n1, "{SECOND}", x\n2, "If so, how?", y\n')
    assert [question.text for question in read("q.csv")] == [SECOND, "If so, how?"]
