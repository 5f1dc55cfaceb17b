"""Files within files, and files that are not what their name says."""

import io
import struct
import zipfile

import compressed_rtf
import docx
import openpyxl
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches
from PIL import Image

from citeloop.documents import UnreadableError, formats
from citeloop.documents.readers import converted
from tests.documents.files import compound_file, pdf, picture, saved, texts, zipped

RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def test_each_file_in_a_zip_is_a_document_or_is_named(reading):
    inner = zipped({"b.txt": "Open at ten."})
    parts = {"law/lease_2024.pdf": pdf([], ["Pay by Friday."]), "old.zip": inner, "plan.dwg": "x"}
    found = reading("a.zip", zipped(parts | {"bad.docx": "x", "__MACOSX/._a.pdf": "x"}))
    assert [(each.source, each.title, each.passages[0].page) for each in found.documents] == [
        ("a.zip#law/lease_2024.pdf", "lease 2024", 2),
        ("a.zip#old.zip#b.txt", "b", None),
    ]
    assert [each.reason[:26] for each in found.skipped] == [
        "plan.dwg: unsupported file",
        "bad.docx: it is corrupt, o",
    ]


def test_names_that_windows_wrote_in_its_code_page_are_read(reading):
    name = "信息安全管理制度和报销办法.txt"
    stand_in = "x" * len(name.encode("gbk"))
    data = zipped({stand_in: "Hello."}).replace(stand_in.encode(), name.encode("gbk"))
    assert reading("a.zip", data).documents[0].source == f"a.zip#{name}"


def test_a_zip_has_limits_on_nesting_size_and_number(reading, monkeypatch):
    data = zipped({"a.txt": "Deep."})
    for _ in range(formats.DEEPEST_PACKING):
        data = zipped({"a.zip": data})
    with pytest.raises(UnreadableError, match="packed more than 4 files deep; unpack it"):
        reading("a.zip", data)
    monkeypatch.setattr(formats, "LARGEST_FILE", 2**20)
    monkeypatch.setattr(formats, "MOST_PACKED_FILES", 2)
    files = {"a.txt": "One.", "big.txt": "x" * 2**20, "b.txt": "Two.", "c.txt": "Three."}
    assert [each.reason for each in reading("b.zip", zipped(files)).skipped] == [
        "big.txt: the packed files come to more than 1 MB with it; unpack it",
        "c.txt: it is packed with more than 2 other files; unpack it",
    ]


def test_a_scan_within_a_zip_says_that_it_needs_ocr(reading):
    assert reading("a.zip", zipped({"a.pdf": pdf(picture("Hi")), "b.txt": "Hi."})).needs_ocr
    assert not reading("b.zip", zipped({"democracy.dwg": "x", "b.txt": "Hi."})).needs_ocr


def test_what_a_word_file_embeds_is_read_or_named(reading):
    document, book = docx.Document(), openpyxl.Workbook()
    book.active.append(["Fee", 300])

    def embed(name, kind, data):
        part = Part(PackURI(f"/word/{name}"), "application/octet-stream", data)
        return document.part.relate_to(part, f"{RELATIONSHIPS}/{kind}")

    chunk = embed("page.html", "aFChunk", b"<p>Logs are kept for 90 days.")
    document.element.body.insert(0, parse_xml(f'<w:altChunk {nsdecls("w", "r")} r:id="{chunk}"/>'))
    embed("fees.xlsx", "package", saved(book))
    embed("plan.bin", "oleObject", b"x")
    found = reading("a.docx", saved(document))
    assert [(each.location, each.text) for each in found.documents[0].passages] == [
        (None, "Logs are kept for 90 days."),
        ("Embedded fees.xlsx, Sheet, row 1", "Fee | 300"),
    ]
    assert "embedded objects are left out (plan.bin)" in found.skipped[0].reason


def test_an_emails_text_goes_on_after_a_picture(read):
    parts = ["text/plain\n\nSee this.", "image/png\n\nx", "text/plain\n\nIt takes 35 days."]
    body = "".join(f"--b\nContent-Type: {part}\n" for part in parts)
    message = f"Subject: Hi\nContent-Type: multipart/mixed; boundary=b\n\n{body}--b--"
    assert texts(read("a.eml", message))[1:] == ["See this.", "It takes 35 days."]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "confluence.doc",
            "Subject: Exported From Confluence\nMIME-Version: 1.0\n"
            "Content-Type: multipart/related; boundary=b\n\n--b\nContent-Type: text/html\n"
            "Content-Transfer-Encoding: quoted-printable\n\n<p>It takes 3=\n5 days.\n--b--",
        ),
        ("page.doc", "<html><p>It takes 35 days."),
        ("rich.doc", r"{\rtf1 It takes 35 days.}"),
        ("report.xls", "<table><tr><td>It takes 35 days.</table>"),
    ],
)
def test_an_export_is_read_as_what_it_is(read, name, content):
    assert texts(read(name, content)) == ["It takes 35 days."]


def test_without_libreoffice_an_old_word_file_is_named_with_both_ways_out(read, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(converted, "_FOLDERS", ())
    with pytest.raises(UnreadableError, match=r"needs LibreOffice.*save it as .docx") as refusal:
        read("a.doc", compound_file({"WordDocument": b"x"}))
    assert refusal.value.needs_libreoffice


def test_an_outlook_message_with_its_attachments(read):
    def text(number, words):
        return {f"__substg1.0_{number}001F": words.encode("utf-16-le")}

    sent = {
        "__properties_version1.0": bytes(32) + struct.pack("<IIQ", 0x00390040, 0, 133512192 * 10**9)
    }
    rich = {"__substg1.0_10090102": compressed_rtf.compress(rb"{\rtf1 We offer {\strike 2}300.}")}
    attached = text("3707", "lease.txt") | {"__substg1.0_37010102": b"Notice is 45 days."}
    message = text("0037", "Größe") | text("0C1A", "Ana") | text("1000", "See the lease.") | sent
    message["__attach_version1.0_#00000000"] = attached
    message["__attach_version1.0_#00000001"] = {"__substg1.0_3701000D": rich | sent}
    document = read("a.msg", compound_file(message))
    assert document.title == "Größe"
    assert [(each.location, each.text.split("\n")[-1]) for each in document.passages] == [
        (None, "Date: Thu, 01 Feb 2024 00:00:00 +0000"),
        (None, "See the lease."),
        ("Attachment lease.txt", "Notice is 45 days."),
        ("Attached email", "We offer 300."),
    ]


def test_a_compression_that_cannot_be_held_to_a_size_is_refused(reading):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("a.txt", "The fee is $5.")
        archive.writestr("b.txt", "The fee is $6.", zipfile.ZIP_BZIP2)
    [skipped] = reading("a.zip", buffer.getvalue()).skipped
    assert skipped.reason.startswith("b.txt: it cannot be unpacked")


@pytest.mark.parametrize(("inches", "is_named"), [(6, True), (1, False)])
def test_a_scan_in_a_word_file_is_named_and_a_logo_is_not(reading, inches, is_named):
    document, scan = docx.Document(), io.BytesIO()
    Image.new("L", (20, 28)).save(scan, "PNG")
    document.add_paragraph("The signed amendment follows.")
    document.add_picture(scan, width=Inches(inches))
    reasons = [skipped.reason for skipped in reading("a.docx", saved(document)).skipped]
    assert any("as large as a scan" in reason for reason in reasons) is is_named
