"""The desk's addresses. All lie side by side and link relatively, so that a proxy may serve them anywhere."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, urlencode

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import ImmutableMultiDict
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from econflow.deposits import reports
from econflow.deposits.checking.journal import payment_table
from econflow.deposits.desk.access import Access
from econflow.deposits.desk.forms import LONGEST_NOTE, decisions_of
from econflow.deposits.desk.open_book import OpenBook
from econflow.deposits.desk.pages import Pages
from econflow.deposits.reports.check_files import batch_name
from econflow.deposits.reports.tables import csv_text
from econflow.deposits.storage.book_file import signature
from econflow.errors import InputError
from econflow.pages import render_page

LARGEST_REQUEST = 256 * 2**10  # bytes; a thousand cases and the longest note take half of it
PAGES = {"": "queue", "store": "store", "payments": "payments", "tills": "tills", "decisions": "decisions"}
Form = ImmutableMultiDict[str, str]


class Desk:
    def __init__(self, book: OpenBook, access: Access) -> None:
        self.book, self.access, self._turn = book, access, threading.Lock()

    def endpoint(self, work: Callable[[Request, Form], Response]) -> Callable[..., Any]:
        """Requests take turns, each with the book as its file has it then."""

        def in_turn(request: Request, form: Form) -> Response:
            with self._turn:
                self.book.refresh()
                return work(request, form)

        async def answer(request: Request) -> Response:
            form = Form()
            try:
                form = await self.access.form(request) if request.method == "POST" else form
                return await run_in_threadpool(in_turn, request, form)
            except HTTPException as error:
                return _problem(error.detail, error.status_code)
            except InputError as error:
                return _problem(str(error), 400, form.get("note", ""))

        return partial(self.access.guard, answer)

    def page(self, path: str, request: Request, _: Form) -> Response:
        pages = Pages(self.book, request.query_params)
        own = {"path": path, "key": self.access.form_key, "user": self.access.user(request)}
        values = pages.common() | getattr(pages, PAGES[path])() | own
        return HTMLResponse(_render(f"{PAGES[path]}.html", **values, longest_note=LONGEST_NOTE))

    def decide(self, request: Request, form: Form) -> Response:
        made = self.book.decide(decisions_of(form, self.book, self.access.user(request), signature()[1]))
        path, _, query = form.get("back", "").partition("?")
        parts = [*parse_qsl(query), ("done", f"{made.start}-{made.stop}"), ("seen", form.get("seen", ""))]
        return RedirectResponse(f"./{path if path in PAGES else ''}?{urlencode(parts)}", 303)

    def hand_over(self, request: Request, _: Form) -> Response:
        batch = self.book.hand_over(self.access.user(request), signature()[1])
        return RedirectResponse(f"./payments?handed={batch.number}", 303)

    def download(self, request: Request, _: Form) -> Response:
        """By default the latest batch."""
        sent = {str(each.number): each for each in self.book.batches if each.number not in self.book.unsent}
        if not (batch := sent.get(request.query_params.get("batch") or next(reversed(sent), ""))):
            raise InputError("There is no such batch of payments.")
        disposition = {"Content-Disposition": f'attachment; filename="{batch_name(batch)}"'}
        return Response(csv_text(payment_table([batch])), media_type="text/csv", headers=disposition)


def desk_app(book: OpenBook, access: Access) -> Starlette:
    desk = Desk(book, access)
    return Starlette(
        routes=[
            *(Route(f"/{path}", desk.endpoint(partial(desk.page, path))) for path in PAGES),
            Route("/payments.csv", desk.endpoint(desk.download)),
            Route("/decide", desk.endpoint(desk.decide), methods=["POST"]),
            Route("/hand-over", desk.endpoint(desk.hand_over), methods=["POST"]),
            Route("/favicon.ico", Response(status_code=204)),
        ],
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=access.hosts, www_redirect=False)],
        max_body_size=LARGEST_REQUEST,
    )


def _render(template: str, **values: Any) -> str:
    return render_page((__package__, reports.__name__), template, **values)


def _problem(message: str, status: int, note: str = "") -> Response:
    return HTMLResponse(_render("problem.html", message=message, note=note), status)
