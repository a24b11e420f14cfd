"""An HTTP server on loopback, and the faults that any stand-in for a hosted tool can show."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple
from urllib.parse import parse_qs, urlsplit

CONTENT = "PRIVATE-CONTENT"
KEY = "zq7xk-planted-key"


class Request(NamedTuple):
    method: str
    path: str
    query: dict[str, list[str]]
    body: Any
    headers: Any

    def param(self, name, default=None):
        return self.query.get(name, [default])[0]


class Reply(NamedTuple):
    """Bytes are sent as they are. With no status, the connection is dropped."""

    body: Any
    status: int | None = 200
    headers: tuple[tuple[str, str], ...] = ()


def refusal(status, retry_after=None):
    """An error that, as real ones can, quotes content and the key."""
    headers = () if retry_after is None else (("Retry-After", str(retry_after)),)
    return Reply({"message": f"{CONTENT} {KEY}"}, status, headers)


@dataclass
class StandIn:
    """A subclass names its routes, fills itself through `add`, and says how to reach it."""

    most_per_page: int = 1000
    overlap: int = 0
    empty_pages: bool = False
    requests: list[Request] = field(default_factory=list)
    faults: dict[str, Iterator[Reply | None]] = field(default_factory=dict)

    def answer(self, request):
        self.requests.append(request)
        if not self.admits(request.headers):
            return refusal(401)
        if fault := next(self.faults.get(request.path, iter(())), None):
            return fault
        route = self.route(request)
        reply = route(request) if route else refusal(404)
        return reply if isinstance(reply, Reply) else Reply(reply)

    def asked(self, path):
        return [request for request in self.requests if request.path == path]

    def page(self, rows, cursor, limit):
        """Return a page of rows and the next cursor."""
        if self.empty_pages and cursor and not cursor.endswith("!"):
            return [], cursor + "!"
        start = int((cursor or "0").rstrip("!"))
        end = start + min(limit, self.most_per_page)
        return rows[max(start - self.overlap, 0) : end], str(end) if end < len(rows) else None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        url = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(
            self.command, url.path, parse_qs(url.query), json.loads(sent or "null"), self.headers
        )
        # Common proxies refuse a request line of over 8 KiB.
        reply = refusal(414) if len(self.path) > 8000 else self.server.stand_in.answer(request)
        if reply.status is None:
            self.close_connection = True
            return
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        sized = ("Content-Type", "application/json"), ("Content-Length", str(len(body)))
        for name, value in (*sized, *reply.headers):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond

    def log_message(self, *_):
        pass


@contextmanager
def serving(stand_in):
    """Serve a stand-in, and give the variables that point its SDK there."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.stand_in = stand_in
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            url = f"http://127.0.0.1:{server.server_port}"
            yield stand_in.environment(url) | {"no_proxy": "127.0.0.1"}
        finally:
            server.shutdown()
