"""A cited PDF page as a picture, with the quote marked on it."""

import io
import threading
import unicodedata
from bisect import bisect_left
from functools import partial
from pathlib import Path
from typing import NamedTuple

from citeloop.errors import InputError
from citeloop.index.parser_process import ParserLostError, ParserProcess
from citeloop.text.quotes import find_quote

_LONGEST_SIDE = 1500
_MARKER = (255, 214, 0, 90)
_SECONDS = 30
_FEWEST_LETTERS = 20


class Picture(NamedTuple):
    png: bytes
    mark: float | None
    """How far down the page the quote begins, from 0 to 1. None where it could not be placed."""


class Painter:
    """PDFium is not thread-safe and may crash, so it has a process of its own."""

    def __init__(self) -> None:
        self._process, self._lock = ParserProcess(None), threading.Lock()

    def paint(self, file: Path, page: int, quote: str) -> Picture:
        try:
            with self._lock:
                return self._process.run(partial(_paint, file, page, quote), _SECONDS)
        except (ParserLostError, OSError) as error:
            raise InputError(f"Page {page} of {file.name} cannot be drawn.") from error

    def close(self) -> None:
        self._process.close()


def _paint(file: Path, number: int, quote: str) -> Picture:
    import pypdfium2
    from PIL import ImageDraw
    from pypdfium2.raw import FPDFText_GetCharIndexFromTextIndex as character_at

    with pypdfium2.PdfDocument(file) as pdf:
        page = pdf[number - 1]
        bitmap = page.render(scale=_LONGEST_SIDE / max(page.get_size()))
        image, to_pixels = bitmap.to_pil().convert("RGB"), bitmap.get_posconv(page).to_bitmap
        characters, pen, tops = page.get_textpage(), ImageDraw.Draw(image, "RGBA"), []
        text = characters.get_text_range()
        if found := _on_page(quote, text):
            first, last = (character_at(characters, at) for at in (found.start, found.stop - 1))
            for index in range(characters.count_rects(first, last - first + 1)):
                left, bottom, right, top = characters.get_rect(index)
                xs, ys = zip(to_pixels(left, top), to_pixels(right, bottom), strict=True)
                pen.rectangle((min(xs) - 2, min(ys) - 3, max(xs) + 2, max(ys) + 3), _MARKER)
                tops.append(min(ys) / image.height)
        png = io.BytesIO()
        image.save(png, "PNG", compress_level=1)
    return Picture(png.getvalue(), min(tops, default=None))


def _on_page(quote: str, text: str) -> slice | None:
    """The quote, or else as much of its opening as the page has, by letters and digits alone.

    A page breaks words, lacks a table's separators, and may end before the sentence does.
    """
    if whole := find_quote(quote, text):
        return whole
    (wanted, _), (letters, places) = _letters(quote), _letters(text)
    length = bisect_left(range(len(wanted)), True, key=lambda n: wanted[: n + 1] not in letters)
    if not length or length < min(len(wanted), _FEWEST_LETTERS):
        return None
    start = letters.index(wanted[:length])
    return slice(places[start], places[start + length - 1] + 1)


def _letters(text: str) -> tuple[str, list[int]]:
    """Its letters and digits, and where each stands in it."""
    found = [
        (letter, at)
        for at, character in enumerate(text)
        for letter in unicodedata.normalize("NFKD", character).casefold()
        if letter.isalnum()
    ]
    return "".join(letter for letter, _ in found), [at for _, at in found]
