"""Puts the service together for one collection."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from citeloop import __version__
from citeloop.api import Citeloop
from citeloop.approvals.library import ChangedError
from citeloop.errors import CiteloopError, InputError, QuestionError
from citeloop.pages import render
from citeloop.server.guard import Guard
from citeloop.server.jobs import Jobs
from citeloop.server.pictures import Painter
from citeloop.server.reviewing import Reviewing
from citeloop.server.routes import asking, documents, library, rows, threads
from citeloop.server.routes import jobs as job_routes
from citeloop.server.work import Problem, Work

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src blob: data:; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'"
)


def create_app(collection: Citeloop, token: str = "") -> FastAPI:
    """Without a token, it answers only requests that are addressed to loopback."""
    work, jobs, painter = Work(collection.questions_at_once), Jobs(collection), Painter()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        jobs.open()
        yield
        for part in (work, jobs, painter):
            part.close()

    app = FastAPI(
        title="citeloop",
        version=__version__,
        lifespan=lifespan,
        docs_url=None,  # these two pages load their scripts from another host
        redoc_url=None,
        responses={"4XX": {"model": Problem}, 503: {"model": Problem}},
        exception_handlers={CiteloopError: _explain, RequestValidationError: _name_field},
    )
    app.add_middleware(Guard, token=token)
    app.include_router(asking.routes(collection, work))
    app.include_router(threads.routes(collection, work))
    app.include_router(job_routes.routes(jobs))
    app.include_router(rows.routes(jobs, Reviewing(collection, jobs), work))
    app.include_router(library.routes(collection, work, jobs.folder))
    app.include_router(documents.routes(collection, painter))
    mimetypes.add_type("text/javascript", ".js")  # Windows may have it as text, which cannot run
    app.mount("/static", StaticFiles(packages=[(__package__, "static")]))

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    def review_page() -> HTMLResponse:
        return HTMLResponse(render("review.html"), headers={"Content-Security-Policy": _POLICY})

    return app


async def _explain(_: Request, error: CiteloopError) -> JSONResponse:
    if isinstance(error, InputError | QuestionError):
        return JSONResponse({"detail": str(error)}, 409 if isinstance(error, ChangedError) else 400)
    return JSONResponse({"detail": str(error)}, 503, {"Retry-After": "30"})


async def _name_field(_: Request, error: RequestValidationError) -> JSONResponse:
    problem = error.errors()[0]
    if problem["loc"] == ("body",) and isinstance(error.body, bytes):
        return JSONResponse({"detail": "Send JSON, with Content-Type: application/json."}, 422)
    field = ".".join(map(str, problem["loc"])).encode(errors="replace").decode()
    return JSONResponse({"detail": f"{field}: {problem['msg']}."}, 422)
