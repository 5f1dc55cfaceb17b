"""The copy to send, and what the working copy gives away."""

import shutil
from pathlib import Path

import openpyxl
import pytest
from openpyxl.comments import Comment
from openpyxl.drawing.image import Image
from openpyxl.worksheet.table import Table
from PIL import Image as Picture

from citeloop.errors import InputError
from citeloop.questionnaires import (
    export_answers,
    read_questionnaire,
    read_responses,
    read_reviews,
    write_answers,
)
from citeloop.records import Record
from tests.questionnaires.lookalikes import drop_down, store_values, toolkit
from tests.questionnaires.support import (
    NOT_FOUND,
    answer,
    cells,
    edit,
    everything_in,
    found,
    grid,
    ledger_of,
    libreoffice,
    parts,
    repack,
    save,
    set_cells,
    type_in,
    yes,
)
from tests.released import unpack

SAID = "All disks are encrypted."
DOUBT = found("Some disks may be bare.", "Some disks may be bare.", flags=["to_decide"])
NAMING = yes("Northfield's disks are.", flags=["approved", "review"])
ROWS = [["Question", "Answer", "Comments"], ["Are disks encrypted?", "", ""]]


def export(answers, output=None, **options):
    output = Path(output or "send" + answers.suffix)
    ledgers = {"ledger": ledger_of(answers), "output_ledger": ledger_of(output)}
    return export_answers(answers, output, **ledgers, **options)


def sent(answers, **options):
    """The answer and comment of the first row, and why the row is still open."""
    result = export(answers, **options)
    return *grid(result.output)[1][1:], next((row.reason for row in result.open_rows), None)


def test_an_answer_column_that_came_full_is_kept():
    Path("full.csv").write_text("Question,Answer\nAre disks encrypted?,Some\n", encoding="utf-8")
    result = export(answer("full.csv", "answers.csv", [yes(SAID)]))
    headings, row = result.output.read_text(encoding="utf-8-sig").splitlines()
    assert headings.startswith("Question,Answer,")
    assert row.startswith("Are disks encrypted?,Some,")


@pytest.mark.parametrize(
    ("finding", "typed", "expected"),
    [
        (yes(SAID), {}, ("Yes", SAID, "unreviewed")),
        (yes(SAID), {"Review": "ok"}, ("Yes", SAID, None)),
        (yes(SAID, flags=["approved"]), {}, ("Yes", SAID, None)),
        (yes(SAID), {"Review": "no"}, ("", "", "rejected")),
        (yes(SAID), {"Review": "no", "Answer": "No"}, ("No", "", "rejected")),
        (yes(SAID, flags=["review"]), {}, ("", "", "lapsed")),
        (yes(SAID, flags=["review"]), {"Review": "ok"}, ("Yes", SAID, None)),
        (yes(SAID, flags=["approved", "conflict"]), {}, ("", "", "undecided")),
        (NAMING, {}, ("", "", "undecided")),
        (NAMING, {"Answer": "No"}, ("", "", "undecided")),
        (NAMING, {"Comments": "All are."}, ("Yes", "All are.", "unreviewed")),
        (NAMING, {"Review": "ok"}, ("Yes", NAMING["answer"], None)),
        (found("30 days or 35", flags=["conflict"]), {}, ("", "", "undecided")),
        (DOUBT, {}, ("", "", "undecided")),
        (DOUBT, {"Review": "ok"}, ("", "", "undecided")),
        (DOUBT, {"Comments": "ask Bob"}, ("", "", "undecided")),
        (DOUBT, {"Answer": "No", "Review": "ok"}, ("No", DOUBT["answer"], None)),
        (found(f"Yes. {SAID}", flags=["suggested"]), {}, ("", "", "undecided")),
        (found(f"Yes. {SAID}", flags=["suggested"]), {"Review": "ok"}, ("Yes", SAID, None)),
        (NOT_FOUND, {}, ("", "", "unanswered")),
        (NOT_FOUND, {"Answer": "No"}, ("No", "", None)),
    ],
)
def test_a_row_is_sent_only_once_it_is_decided(suffix, finding, typed, expected):
    output = answer(save("q" + suffix, ROWS), "out" + suffix, [finding])
    type_in(output, 1, **typed)
    assert sent(output) == expected


@pytest.mark.parametrize("now", [found("None are.", verdict="no"), yes(SAID, flags=["review"])])
def test_a_marked_row_lapses_until_its_answer_is_put_right(suffix, now):
    output = answer(save("q" + suffix, ROWS), "out" + suffix, [yes(SAID)])
    type_in(output, 1, Review="ok")
    for _ in range(2):
        assert sent(answer("q" + suffix, output, [now])) == ("", "", "lapsed")
    assert read_reviews(output, ledger=ledger_of(output))[0].stale
    type_in(output, 1, Answer="No", Comments="Not any more.")
    for _ in range(2):
        assert sent(output) == ("No", "Not any more.", None)
        answer("q" + suffix, output, [now])


def test_a_description_beside_a_yes_or_no_list_is_sent_once_it_is_marked():
    book = openpyxl.load_workbook(save("q.xlsx", [ROWS[0], ["Describe your disks."]]))
    drop_down(book.active, "B2", '"Yes,No"')
    book.save("q.xlsx")
    output = answer("q.xlsx", "out.xlsx", [SAID])
    assert sent(output) == ("", "", "undecided")
    type_in(output, 1, Review="ok")
    assert sent(output) == ("", SAID, None)


def test_a_suggestion_that_a_person_chose_against_is_not_sent():
    book = openpyxl.load_workbook(save("q.xlsx", ROWS))
    drop_down(book.active, "B2", '"Yes,No"')
    book.save("q.xlsx")
    output = answer("q.xlsx", "out.xlsx", [found(f"Yes. {SAID}", flags=["suggested"])])
    type_in(output, 1, Answer="No", Review="ok")
    assert sent(output) == ("No", "", None)


def test_what_the_customer_had_filled_in_is_never_blanked():
    rows = [["Question", "Answer", "Comments"], ["Is A on?", "", "See annex"], ["Is B on?", "", ""]]
    assert sent(answer(save("q.csv", rows), "out.csv", [DOUBT] * 2)) == (
        "",
        "See annex",
        "undecided",
    )


def test_the_copy_is_their_workbook_with_only_the_answers(elaborate, write_docs):
    write_docs({"policy.md": "x"})
    output = answer(elaborate, "out.xlsx", [yes(SAID), DOUBT, *[NOT_FOUND] * 5])
    assert "policy.md" in everything_in(output)
    copy = export(output).output
    for trace in ("policy.md", "citeloop", "docs/", "bare", "Status", "not found"):
        assert trace not in everything_in(copy)
    before, after = (openpyxl.load_workbook(path).active for path in (elaborate, copy))
    before["C5"] = "Yes"
    assert list(after.values) == list(before.values)
    assert after.auto_filter.ref == before.auto_filter.ref
    assert set(after.column_dimensions) == set(before.column_dimensions)
    assert after["B5"].comment.text == "Includes e-mail"


def test_an_excel_table_shrinks_again():
    book = openpyxl.load_workbook(save("q.xlsx", ROWS))
    book.active.add_table(Table(displayName="Questions", ref="A1:C2"))
    book.save("q.xlsx")
    copy = export(answer("q.xlsx", "out.xlsx", [yes(SAID)])).output
    table = openpyxl.load_workbook(copy).active.tables["Questions"]
    assert (table.ref, table.autoFilter.ref, table.column_names) == ("A1:C2", "A1:C2", ROWS[0])


def test_a_reviewers_column_within_an_excel_table_keeps_a_heading():
    output = answer(save("q.xlsx", ROWS), "out.xlsx", [yes(SAID)])
    book = openpyxl.load_workbook(output)
    book.active.insert_cols(3)
    book.active["C1"], book.active["C2"] = "Owner", "Zed"
    book.active.add_table(Table(displayName="Questions", ref="A1:I2"))
    book.save(output)
    copy = export(output).output
    names = openpyxl.load_workbook(copy).active.tables["Questions"].column_names
    assert grid(copy)[0] == names == ["Question", "Answer", "Column C", "Comments"]


def test_reviewers_notes_stay_behind_and_are_named():
    output = answer(save("q.xlsx", ROWS), "out.xlsx", [yes(SAID)])
    edit(output, lambda rows: [r.insert(2, t) for r, t in zip(rows, ["Owner", "Zed"], strict=True)])
    book = openpyxl.load_workbook(output)
    book.active["B2"].comment = Comment("Do not mention March.", "Bob")
    book.active["K2"] = "Call the lawyer"
    book.create_sheet("To do", 0)["A1"] = "Fix the firewall"
    book.save(output)
    result = export(output)
    assert result.removed == [
        *("column Owner of 'Sheet'", "column K of 'Sheet'", "sheet 'To do'", "1 comment")
    ]
    for note in ("Zed", "March", "lawyer", "firewall", "To do"):
        assert note not in everything_in(result.output)
    assert grid(result.output)[1] == [ROWS[1][0], "Yes", "", SAID]
    assert openpyxl.load_workbook(result.output).active.column_dimensions["C"].hidden


def test_a_renamed_sheet_or_heading_is_not_taken_for_a_reviewers():
    sheets = {"A": [["Question", "Answer", "Weight"], ["Is A on?", "", "5"]], "Cover": [["Name"]]}
    book = openpyxl.load_workbook(answer(save("q.xlsx", sheets), "out.xlsx", ["Ada"]))
    book["Cover"].title, book["A"]["C1"] = "Front", "Points"
    book.save("out.xlsx")
    assert export(Path("out.xlsx")).removed == []


def test_a_reviewers_sheet_goes_with_its_pictures_even_if_another_was_deleted():
    output = answer(save("q.xlsx", {"A": ROWS, "Cover": [["Name"]]}), "out.xlsx", [yes(SAID)])
    book = openpyxl.load_workbook(output)
    del book["Cover"]
    book.create_sheet("To do")["A1"] = "Fix the firewall"
    Picture.new("RGB", (9, 9)).save("screenshot.png")
    book["To do"].add_image(Image("screenshot.png"))
    book.save(output)
    result = export(output)
    assert result.removed == ["sheet 'To do'"]
    assert not [name for name in parts(result.output) if "media" in name or "drawing" in name]


def test_what_excel_saves_out_of_sight_stays_behind():
    output = answer(save("q.xlsx", ROWS), "out.xlsx", [yes(SAID)])
    book = openpyxl.load_workbook(output)
    book.create_sheet("Progress")
    book.save(output)
    contents, schema = parts(output), "http://schemas.openxmlformats.org/officeDocument/2006"

    def link(relations, kind, target):
        line = f'<Relationship Id="new" Type="{schema}/relationships/{kind}" Target="/{target}"/>'
        xml = contents.get(relations, b"<Relationships></Relationships>").decode()
        contents[relations] = xml.replace("</Relationships>", line + "</Relationships>").encode()
        contents[target] = b"<copy>policy.md</copy>"

    link("_rels/.rels", "thumbnail", "docProps/thumbnail.jpeg")
    link("xl/worksheets/_rels/sheet2.xml.rels", "pivotTable", "xl/pivot.xml")
    link("xl/_rels/pivot.xml.rels", "pivotCacheDefinition", "xl/cache.xml")
    link("xl/_rels/workbook.xml.rels", "pivotCacheDefinition", "xl/cache.xml")
    link("xl/_rels/cache.xml.rels", "pivotCacheRecords", "xl/records.xml")
    unseen = f"""<AlternateContent><Choice><absPath url="C:/Falcon deal/"/></Choice>
        </AlternateContent><pivotCaches><pivotCache xmlns:r="{schema}/relationships" r:id="new"/>
        </pivotCaches></workbook>"""
    main = "xl/workbook.xml"
    contents[main] = contents[main].replace(b"</workbook>", unseen.encode())
    repack(output, contents)
    copy = export(output).output
    for trace in ("policy.md", "Falcon", "pivotCache"):
        assert trace not in everything_in(copy)
    assert grid(copy)[1][1:] == ["Yes", SAID]


def test_rows_that_a_filter_on_our_columns_hid_are_shown_again():
    output = answer(save("q.xlsx", [*ROWS, ["Is B on?"]]), "out.xlsx", [yes(SAID), DOUBT])
    book = openpyxl.load_workbook(output)
    book.active.auto_filter.ref = "A1:H3"
    book.active.auto_filter.add_filter_column(3, ["to decide"])
    book.active.row_dimensions[2].hidden = True
    book.save(output)
    copy = export(output).output
    assert not openpyxl.load_workbook(copy).active.row_dimensions[2].hidden
    assert "to decide" not in everything_in(copy)


def test_a_formula_forgets_an_answer_that_a_rerun_replaced():
    output = answer(toolkit(), "out.xlsx", [yes(SAID)] * 9)
    analyst = "Institution Evaluation"
    store_values(output, {(analyst, "C2"): "Yes", (analyst, "D2"): SAID})
    copy = export(answer("toolkit.xlsx", output, [NOT_FOUND] * 9)).output
    assert SAID not in everything_in(copy)
    assert openpyxl.load_workbook(copy, data_only=True)[analyst]["C2"].value is None


def test_a_formula_on_the_analysts_sheet_forgets_a_withheld_answer():
    output = answer(toolkit(), "out.xlsx", [DOUBT] * 9)
    store_values(output, {("Institution Evaluation", "D2"): DOUBT["answer"]})
    assert DOUBT["answer"] not in everything_in(export(output).output)


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_a_review_in_libreoffice_leaves_no_trace_either():
    output = answer(toolkit(), "out.xlsx", [*[NOT_FOUND] * 5, DOUBT, *[yes(SAID)] * 3])
    set_cells(output, "Product", K8="ok")
    libreoffice(output, "xlsx").replace(output)
    result = export(output)
    assert (result.counts["unreviewed"], result.removed) == (2, [])
    assert cells(result.output, "Product", "C7:D8") == [None, None, "Yes", SAID]
    for trace in ("policy.md", "citeloop", "bare"):
        assert trace not in everything_in(result.output)
    assert [response.explanation for response in read_responses(result.output)] == [SAID] * 3


def test_a_workbook_with_a_ledger_of_version_1_is_exported(workdir):
    unpack(workdir)
    result = export(Path("answers.xlsx"))
    assert "Jane Roe (Legal)" in everything_in(result.output)
    for trace in ("citeloop-", "Lead, not", "backups.md"):
        assert trace not in everything_in(result.output)


def test_our_quotes_go_even_if_the_customer_uses_the_word():
    rows = [*ROWS, ["Question", "Answer", "Quote"], ["What does it cost?"]]
    copy = export(answer(save("q.xlsx", rows), "out.xlsx", [yes(SAID), "5"])).output
    assert "It is 5." not in everything_in(copy)


@pytest.mark.parametrize("cleared", [{"D1": None}, {"E1": "Sure", "F1": "Evidence"}])
def test_a_sheet_that_has_lost_our_headings_stops_the_export(cleared):
    output = answer(save("q.xlsx", {"A": ROWS, "B": ROWS}), "out.xlsx", [DOUBT] * 2)
    set_cells(output, "B", **cleared)
    with pytest.raises(InputError, match="B has lost"):
        export(output)


def test_only_an_untouched_export_is_replaced(suffix):
    output = answer(save("q" + suffix, ROWS), "out" + suffix, [yes(SAID)])
    export(output)
    type_in(export(output).output, 1, Answer="No")
    for name in ("send", "q", "out"):
        with pytest.raises(InputError, match="Move it away"):
            export(output, name + suffix)
    with pytest.raises(InputError, match=f"End its name with {suffix}"):
        export(output, "send.docx")
    with pytest.raises(InputError, match="Review column"):
        export(Path("q" + suffix), "other" + suffix)


def test_the_command_lists_what_is_open_and_checks_quotes_if_given_the_documents(cli, write_docs):
    write_docs({"policy.md": SAID})
    save("q.xlsx", [*ROWS, ["Is B on?"], ["Is C on?"]])
    unpaged = [{"source": "policy.md", "quote": SAID}]
    answer("q.xlsx", "out.xlsx", [yes(SAID, citations=unpaged), yes("Gone."), DOUBT])
    done = cli("export", "out.xlsx", "-o", "send.xlsx", "--docs", "docs")
    assert done.exit_code == 0
    assert "Lapsed, and left blank (2):\n  [2] Is B on? (row 3 of 'Sheet')" in done.stdout
    done = cli("export", "out.xlsx", "-o", "send.xlsx")
    assert "0 reviewed, 2 unreviewed, 1 undecided" in done.stderr


def test_the_working_copy_names_no_lead_and_no_folder_above_the_documents(write_docs):
    write_docs({"falcon/policy.md": "x"})
    questionnaire = read_questionnaire(save("q.xlsx", [*ROWS, ["Is B on?"]]))
    records = [Record(id="1", question="?", **yes(SAID)), Record(id="2", question="?", **NOT_FOUND)]
    write_answers(questionnaire, records, Path("out.xlsx"), Path("docs/falcon"))
    for trace in ("docs/", "falcon", "Soup", "menu.md"):
        assert trace not in everything_in(Path("out.xlsx"))
    assert "xl/worksheets/_rels/sheet1.xml.rels" not in parts(Path("out.xlsx"))


@pytest.mark.parametrize("typed", [{}, {"Answer": "No"}])
def test_a_rejected_row_is_still_rejected_once_the_library_knows_of_it(typed):
    answers = answer(save("q.xlsx", ROWS), "a.xlsx", [yes(SAID)])
    type_in(answers, 1, Review="no", **typed)
    answer("q.xlsx", answers, [yes(SAID, flags=["review"])])
    assert "changed" not in grid(answers)[1][3]
    assert sent(answers) == (typed.get("Answer", ""), "", "rejected")


def test_a_persons_answer_is_compared_with_the_librarys_by_that_name():
    questions = save("q.xlsx", [ROWS[0], [ROWS[1][0], "No", ""]])
    answers = answer(questions, "a.xlsx", [yes(SAID, flags=["approved"])])
    assert grid(answers)[1][3] == f"kept, approved: the library says “Yes. {SAID}”"
