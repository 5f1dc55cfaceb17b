"""A report as a Word document."""

import io
import zipfile
from hashlib import blake2b

from citeloop.records import Citation, place_of
from citeloop.research.report import Report
from citeloop.text.xml import fit_for_xml


def to_word(report: Report) -> bytes:
    import docx

    document, references = docx.Document(), report.references
    document.core_properties.author, document.core_properties.comments = "citeloop", ""
    document.add_heading(fit_for_xml(report.topic), 0)
    for part in report.parts:
        document.add_heading(fit_for_xml(part.heading))
        for lead_in, paragraphs in part.lists:
            if lead_in:
                document.add_paragraph(fit_for_xml(lead_in)).paragraph_format.keep_with_next = True
            for paragraph in paragraphs:
                line = document.add_paragraph(style="List Bullet" if lead_in else None)
                line.add_run(fit_for_xml(f"{paragraph.question} ".lstrip())).bold = True
                numbers = ", ".join(str(references[cited]) for cited in paragraph.citations)
                line.add_run(f"{fit_for_xml(paragraph.text)} [{numbers}]")
                line.add_run(paragraph.doubt and f" (check: {paragraph.doubt})").italic = True
    for heading, style, items in (
        ("Open questions", "List Bullet", report.gaps),
        ("Not read", "List Bullet", [f"{item.source}: {item.reason}" for item in report.unread]),
        ("Sources", "List Number", [_source(cited) for cited in references]),
    ):
        if items:
            document.add_heading(heading)
        for item in items:
            document.add_paragraph(fit_for_xml(item), style)
    document.save(file := io.BytesIO())
    with zipfile.ZipFile(file, "a") as package:
        package.comment = _checksum(package)
    return file.getvalue()


def is_unedited(content: bytes) -> bool:
    """Whether `to_word` wrote it, and no program has saved it since."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return False
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        return package.comment == _checksum(package)


def _checksum(package: zipfile.ZipFile) -> bytes:
    parts = repr([(part.filename, part.CRC) for part in package.infolist()])
    return f"citeloop {blake2b(parts.encode(), digest_size=8).hexdigest()}".encode()


def _source(cited: Citation) -> str:
    return f"“{' '.join(cited.quote.split())}” — {place_of(cited)}"
