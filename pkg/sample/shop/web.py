"""JSON over HTTP on loopback. http.server and urllib would double the start-up time."""

from __future__ import annotations

import json
import logging
import os
import socket
import sys
import threading
from collections.abc import Callable
from typing import Any

Reply = tuple[int, Any]
TIMEOUT_SECONDS = 60
MAX_BODY_BYTES = 65536
log = logging.getLogger("web")


class Refusal(Exception):
    """An answer that is not a success."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Request:
    def __init__(self, method: str, target: str, body: bytes) -> None:
        path, _, query = target.partition("?")
        self.collection, _, self.name = path.strip("/").partition("/")
        self.route = f"{method} /{self.collection}" + ("/*" if self.name else "")
        self.query = dict(pair.partition("=")[::2] for pair in query.split("&"))
        self.body = body

    def json(self) -> dict[str, Any]:
        try:
            document = json.loads(self.body)
        except ValueError as error:
            raise Refusal(400, "the body is not JSON") from error
        if not isinstance(document, dict):
            raise Refusal(400, "the body is not an object")
        return document


Handler = Callable[[Request], Reply]


def address(service: str) -> tuple[str, int]:
    return "127.0.0.1", int(os.environ[f"SHOP_{service.upper()}_PORT"])


def start_logging() -> None:
    layout = "%(asctime)s %(levelname)s %(name)s %(message)s"
    logging.basicConfig(level=logging.INFO, format=layout)
    sys.excepthook = lambda *info: log.critical("unhandled error", exc_info=info)


def send(connection: socket.socket, first_line: str, document: Any) -> None:
    body = json.dumps(document).encode()
    head = (
        f"{first_line}\r\nContent-Type: application/json\r\n"
        f"Content-Length: {len(body)}\r\nConnection: close\r\n\r\n"
    )
    connection.sendall(head.encode() + body)


def receive(connection: socket.socket) -> tuple[list[str], bytes]:
    """Return the words of a message's first line, and its body."""
    connection.settimeout(TIMEOUT_SECONDS)
    with connection.makefile("rb") as stream:
        words = stream.readline(4096).decode("latin-1").split()
        if len(words) < 3:
            raise ConnectionError("no HTTP message")
        length = 0
        while header := stream.readline(4096).strip():
            name, _, value = header.partition(b":")
            if name.lower() == b"content-length" and value.strip().isdigit():
                length = min(int(value), MAX_BODY_BYTES)
        return words, stream.read(length)


def call(service: str, method: str, path: str, document: Any = None) -> Any:
    with socket.socket() as connection:
        connection.connect(address(service))
        send(connection, f"{method} {path} HTTP/1.1", document)
        words, body = receive(connection)
    if not body:
        raise ConnectionError(f"{service} sent no answer")
    answer = json.loads(body)
    if int(words[1]) >= 400:
        raise Refusal(int(words[1]), answer["error"])
    return answer


def dispatch(routes: dict[str, Handler], request: Request) -> Reply:
    if request.route == "GET /health":
        return 200, {"status": "ok"}
    if request.route not in routes:
        return 404, {"error": "no such route"}
    try:
        status, document = routes[request.route](request)
    except Refusal as refusal:
        return refusal.status, {"error": str(refusal)}
    except Exception:
        log.exception("%s failed", request.route)
        return 500, {"error": "internal error"}
    return status, document


def answer(routes: dict[str, Handler], connection: socket.socket) -> None:
    with connection:
        try:
            words, body = receive(connection)
            status, document = dispatch(routes, Request(words[0], words[1], body))
            send(connection, f"HTTP/1.1 {status} Shop", document)
        except OSError:
            log.debug("the client went away")


def serve(service: str, routes: dict[str, Handler]) -> None:
    with socket.create_server(address(service), backlog=512) as listener:
        log.info("%s is listening", service)
        while True:
            connection, _ = listener.accept()
            threading.Thread(target=answer, args=(routes, connection), daemon=True).start()
