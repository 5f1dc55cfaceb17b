"""The documents: which were read, their pages, and where a quote stands in them."""

from itertools import pairwise
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from fastapi.responses import Response

from citeloop.api import Citeloop
from citeloop.passages import Passage
from citeloop.records import Citation, Frozen, Skipped
from citeloop.server.bodies import Body, Citations, Text
from citeloop.server.pictures import Painter
from citeloop.sources import Sources
from citeloop.text.sentences import sentence_spans


class Contents(Frozen):
    read: list[tuple[str, str]]
    """Each source with its title."""
    unread: list[Skipped]


class PassageView(Frozen):
    page: int | None
    location: str | None
    header: str
    """For rows of a table, the column names."""
    pieces: list[str]
    """Its text, cut so that every second piece is a sentence."""


class PageView(Frozen):
    number: int
    pages: int
    has_picture: bool
    passages: list[PassageView]


class Quoted(Body):
    citations: Citations


class Surroundings(Frozen):
    before: str
    quote: str
    after: str
    page: int | None
    has_picture: bool


class Pictured(Body):
    source: Text
    page: int
    quote: Text = ""


def routes(collection: Citeloop, painter: Painter) -> APIRouter:
    router = APIRouter(prefix="/documents")

    @router.get("")
    def list_documents() -> Contents:
        sources = collection.sources()
        return Contents(read=list(sources.titles.items()), unread=sources.unread)

    @router.get("/page")
    def read_page(
        source: Text, number: Annotated[int | None, Query(ge=1)] = None, quote: Text = ""
    ) -> PageView:
        """The page of that number, or else the one that holds the quote, or else the first."""
        sources = collection.sources()
        pages = sources.pages(source)
        place = sources.locate(Citation(source=source, quote=quote)) if quote else None
        quoted = place.passage if place else None
        holding = next((page for page in pages if quoted in page.passages), pages[0])
        page = pages[min(number, len(pages)) - 1] if number else holding
        return PageView(
            number=page.number,
            pages=len(pages),
            has_picture=_can_be_drawn(sources, source),
            passages=list(map(_view_of, page.passages)),
        )

    @router.post("/surroundings")
    def locate(quoted: Quoted) -> list[Surroundings | None]:
        """For each citation, the passage around its quote, or null if the quote is gone."""
        sources = collection.sources()
        return [_surroundings(sources, cited) for cited in quoted.citations]

    @router.post("/picture", response_class=Response)
    def draw(asked: Pictured) -> Response:
        """A PDF's page as a PNG. The header `Mark-Position` says how far down the quote is."""
        sources = collection.sources()
        file = sources.file(asked.source) if _can_be_drawn(sources, asked.source) else None
        if not (file and 0 < asked.page <= len(sources.pages(asked.source))):
            raise HTTPException(404, "The documents have no such page of a PDF.")
        png, mark = painter.paint(file, asked.page, asked.quote)
        headers = {} if mark is None else {"Mark-Position": str(mark)}
        return Response(png, headers=headers, media_type="image/png")

    return router


def _can_be_drawn(sources: Sources, source: str) -> bool:
    return source.lower().endswith(".pdf") and bool(sources.file(source))


def _view_of(passage: Passage) -> PassageView:
    spans = sentence_spans(passage.text, passage.language)
    edges = [0, *(edge for span in spans for edge in span), len(passage.text)]
    return PassageView(
        page=passage.page,
        location=passage.location,
        header=passage.header,
        pieces=[passage.text[start:end] for start, end in pairwise(edges)],
    )


def _surroundings(sources: Sources, cited: Citation) -> Surroundings | None:
    if not (place := sources.locate(cited)):
        return None
    text, span = place.passage.shown_text, place.span
    return Surroundings(
        before=text[: span.start],
        quote=text[span],
        after=text[span.stop :],
        page=place.page,
        has_picture=_can_be_drawn(sources, cited.source),
    )
