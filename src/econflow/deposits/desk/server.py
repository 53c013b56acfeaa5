"""Serve the desk, on loopback only."""

import os
import secrets
import socket
from pathlib import Path

import uvicorn

from econflow.deposits.desk.access import Access
from econflow.deposits.desk.app import desk_app
from econflow.deposits.desk.open_book import OpenBook
from econflow.deposits.desk.pages import Pages
from econflow.deposits.storage.book_database import BOOK
from econflow.errors import InputError

TOKEN_VARIABLE, SHORTEST_TOKEN = "ECONFLOW_DESK_TOKEN", 16
LOOPBACK = "127.0.0.1"


def serve(folder: Path, port: int, host_name: str | None, user_header: str | None) -> None:
    token = os.environ.get(TOKEN_VARIABLE) or secrets.token_urlsafe(24)
    if len(token) < SHORTEST_TOKEN or not token.replace("-", "").replace("_", "").isalnum():
        raise InputError(f"{TOKEN_VARIABLE} must have {SHORTEST_TOKEN} letters and digits or more.")
    book = OpenBook(_book_in(folder))
    Pages(book, {}).queue()  # so that the first page is as quick as the others
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(
            f"Port {port} cannot be used: {os.strerror(error.errno or 0)}. Give another."
        ) from None
    # Accepted connections inherit this. Without it, each page waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    port = listener.getsockname()[1]
    app = desk_app(book, Access(token, port, host_name, user_header))
    print(f"The desk is at http://{LOOPBACK}:{port}/?token={token}", flush=True)
    print("Keep this running while you work. Ctrl+C stops it, and loses nothing.", flush=True)
    # The access log would hold the token.
    config = uvicorn.Config(app, log_level="warning", access_log=False, server_header=False, ws="none")
    uvicorn.Server(config).run([listener])


def _book_in(folder: Path) -> Path:
    """A project, or its archive, serves too if it has one dataset."""
    if (folder / BOOK).is_file():
        return folder / BOOK
    books = sorted([*folder.glob(f"*/{BOOK}"), *folder.glob(f"archive/*/{BOOK}")])
    if len(books) == 1:
        return books[0]
    if books:
        raise InputError(
            f"{folder} has several books. Name one of: {', '.join(str(each.parent) for each in books)}."
        )
    raise InputError(
        f"There is no {BOOK} in {folder}. Name the folder that `econflow deposits check` writes to, "
        "or a dataset's archive, such as archive/shop."
    )
