"""One file to its passages and their terms. This is the work that worker processes do."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from citeloop.documents import READING_VERSION, Document, Reading, UnreadableError, read_documents
from citeloop.index.covers import COVERS_VERSION, read_cover
from citeloop.index.entries import DocumentEntry, FileEntry, ParsedFile, digest, printable
from citeloop.index.own_outputs import is_question_list, why_own_output
from citeloop.passages import Passage
from citeloop.text.language import detect_language
from citeloop.text.terms import TERMS_VERSION, indexed_terms

READING = f"{READING_VERSION}.{TERMS_VERSION}.{COVERS_VERSION}"

_IN_THE_PLACE_OF_OUR_OWN = (
    "a question file or an output of citeloop had this name, so it is no evidence; "
    "if it is a document now, rename it"
)


def parse_file(path: str, blank: FileEntry, *, ocr: bool, alone: bool) -> ParsedFile:
    """Fills in `blank`, which so far holds only what is known without opening the file."""
    try:
        reading = read_documents(Path(path), blank.name, ocr=ocr, alone=alone)
    except UnreadableError as error:
        if isinstance(error.__cause__, OSError) and error.__cause__.errno:
            raise error.__cause__ from None  # the drive failed, so this is no verdict on the file
        if blank.is_own:
            return ParsedFile(blank)
        entry = _noting_needs(blank, error, ocr=ocr)
        return ParsedFile(replace(entry, skipped=[(blank.name, str(error))]))
    reasons = {d.source: why_own_output(d) for d in reading.documents}
    if blank.is_own:
        is_ours = any(reasons.values()) or all(map(is_question_list, reading.documents))
        skipped = [] if is_ours else [(blank.name, _IN_THE_PLACE_OF_OUR_OWN)]
        return ParsedFile(replace(blank, skipped=skipped))

    documents = [document for document in reading.documents if not reasons[document.source]]
    indexed = [_indexed(document) for document in documents]
    passages = [pair for _, pairs in indexed for pair in pairs]
    entry = replace(
        _noting_needs(blank, reading, ocr=ocr),
        documents=[described for described, _ in indexed],
        skipped=[
            *((part.source, part.reason) for part in reading.skipped),
            *((source, reason) for source, reason in reasons.items() if reason),
        ],
        languages=Counter(passage.language for passage, _ in passages),
    )
    return ParsedFile(entry, passages, {document.source: document.text for document in documents})


def _noting_needs(blank: FileEntry, read: Reading | UnreadableError, *, ocr: bool) -> FileEntry:
    """Marks a file that must be read again once OCR or LibreOffice is there."""
    entry = replace(blank, ocr=ocr) if read.needs_ocr else blank
    return replace(entry, stamp="", hash="") if read.needs_libreoffice else entry


def _indexed(document: Document) -> tuple[DocumentEntry, list[tuple[Passage, str]]]:
    """The document's entry, and each passage with its terms."""
    language = detect_language(document.text)
    cover = read_cover(document.text)
    title = cover.title if cover else printable(document.title)  # it may be the file's name
    passages, term_count = [], 0
    for passage in document.passages:
        passage = replace(passage, title=title, language=detect_language(passage.text, [language]))
        terms = indexed_terms(passage.search_text, passage.language)
        passages.append((passage, " ".join(terms)))
        term_count += len(terms)
    # The passages stand for what the text leaves out, such as pages and column names.
    content = digest([title, document.text, *map(repr, document.passages)])
    entry = DocumentEntry(document.source, title, content, len(passages), term_count, cover)
    return entry, passages
