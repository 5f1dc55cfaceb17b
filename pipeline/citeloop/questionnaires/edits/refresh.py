"""What a row becomes when a new record meets the cells that are already there."""

from dataclasses import replace

from citeloop.questionnaires.cells import CHANGED, KEPT, join_answer, labelled
from citeloop.questionnaires.edits.ledger import LedgerEntry, fingerprint, joint_fingerprint
from citeloop.questionnaires.edits.traced_row import ANSWER_ROLES, TracedRow
from citeloop.questionnaires.header import ADDED
from citeloop.questionnaires.sheets import Cell
from citeloop.questionnaires.tables import Role
from citeloop.questionnaires.wording import Mark
from citeloop.records import Record
from citeloop.text.answers import brief, folded, repeats_its_quotes, spoken, verdict_of

Refreshed = tuple[dict[Role, Cell], LedgerEntry]
"""The cells to write into a row, and its entry once it has them."""


def refresh(row: TracedRow, record: Record, fresh: dict[Role, Cell]) -> Refreshed:
    """Take those of the `fresh` cells that overwrite nothing of a person's."""
    entry = row.entry or LedgerEntry()
    ours = join_answer({role: cell.text for role, cell in fresh.items()}, row.form)
    finding = _finding(record, fresh)
    is_same = fingerprint(folded(row.answer)) == fingerprint(folded(ours))
    agrees = is_same or _has_same_verdict(row, record, fresh)
    if row.entry:
        # The flag that a rejection earns an answer is no change under the row that rejected it.
        unflagged = _finding(record.model_copy(update={"flags": []}), fresh)
        unchanged = entry.finding in (finding, unflagged if row.mark == "reject" else finding)
    else:
        unchanged = agrees and fingerprint(row.texts.get("quote", "")) == fingerprint(
            fresh["quote"].text
        )
    is_approved = "approved" in record.flags and "conflict" not in record.flags
    is_updated = CHANGED in row.status and row.is_edited

    if row.is_pinned and not (agrees and (unchanged or is_approved or is_updated)):
        status = _kept(record) if unchanged else _changed(record, "review" in row.typed)
        is_known = fingerprint(status.text) == entry.cells.get("status")
        shown = entry.shown if is_known else fingerprint(row.answer)
        return _written(row, {"status": status}, replace(entry, shown=shown))

    cells = dict(fresh)
    if row.is_pinned and not is_approved:
        cells = {role: cells[role] for role in ADDED}
    elif row.is_persons and not agrees:
        cells["status"], cells["confidence"] = _kept(record), Cell("", "percent")
        # What we wrote beside the person's words stays while the documents say the same.
        for role in cells.keys() - ADDED:
            cells[role] = Cell(row.texts.get(role, "") if unchanged else "")
    elif row.is_persons and is_same:
        cells = {role: cell for role, cell in cells.items() if role not in ANSWER_ROLES}
    cells, entry = _written(row, cells, entry)
    shown = fingerprint(row.answer_with(cells))
    backs = shown if agrees else fingerprint(ours)
    return cells, replace(entry, finding=finding, backs=backs, shown=shown)


def decide(row: TracedRow, record: Record, fresh: dict[Role, Cell], mark: Mark) -> Refreshed:
    """Write a reviewer's decision over whatever the cells held."""
    # An empty cell does not wipe out the customer's own note or choice.
    cells = {role: cell for role, cell in fresh.items() if cell.text or role not in row.askers}
    row.given = row.given - cells.keys()
    shown = fingerprint(row.answer_with(cells))
    marks = {role: fingerprint(cell.text) for role, cell in cells.items() if role != "review"}
    cells["review"] = Cell("ok" if mark == "approve" else "no")
    return cells, LedgerEntry(marks, _finding(record, fresh), shown, shown)


def _finding(record: Record, fresh: dict[Role, Cell]) -> str:
    """What the documents say. A lapsed approval changes it, even if the quote is still there."""
    lapsed = ["review"] if "review" in record.flags and "approved" not in record.flags else []
    return joint_fingerprint((record.status, spoken(record), fresh["quote"].text, *lapsed))


def _has_same_verdict(row: TracedRow, record: Record, fresh: dict[Role, Cell]) -> bool:
    shown, ours = row.texts.get("answer", ""), fresh["answer"].text
    if not ours or "suggested" in record.flags:
        return False
    return folded(shown) == folded(ours) or bool(
        record.verdict and verdict_of(shown) == record.verdict
    )


def _written(row: TracedRow, cells: dict[Role, Cell], entry: LedgerEntry) -> Refreshed:
    cells = {role: cell for role, cell in cells.items() if role not in row.typed}
    marks = {role: fingerprint(cell.text) for role, cell in cells.items() if role != "review"}
    return cells, replace(entry, cells=entry.cells | marks)


def _kept(record: Record) -> Cell:
    """The status beside a person's own answer."""
    if record.status != "answered":
        return _without_answer(record, Cell(f"{KEPT}: not found in the documents", "absent"))
    if repeats_its_quotes(record):
        return Cell(f"{labelled(KEPT, record)}: compare with the quote", "open")
    says = "the library says" if _is_from_library(record) else "the documents say"
    return Cell(f"{labelled(KEPT, record)}: {says} “{brief(spoken(record))}”", "open")


def _changed(record: Record, is_reviewed: bool) -> Cell:
    """The status of a row that stays as a person saw it, though the documents have moved on."""
    status = labelled(CHANGED if is_reviewed else KEPT, record)
    if record.status != "answered":
        return _without_answer(record, Cell(f"{status}: now not found in the documents", "bad"))
    answer = spoken(record)
    sources = "; ".join(
        citation.source + ("" if citation.quote in answer else f": {brief(citation.quote)}")
        for citation in record.citations
    )
    basis = f" ({sources})" if sources else ""
    says = "the library now says" if _is_from_library(record) else "the documents now say"
    return Cell(f"{status}: {says} “{brief(answer)}”{basis}", "bad")


def _is_from_library(record: Record) -> bool:
    return not {"approved", "suggested"}.isdisjoint(record.flags)


def _without_answer(record: Record, not_found: Cell) -> Cell:
    if record.status == "not_found":
        return not_found
    return Cell(f"error: {record.error} (the row is kept as it was)", "bad")
