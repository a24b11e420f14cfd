"""Makes an app, listens on a port, and serves the app there."""

import os
import socket
from typing import Any

import uvicorn
from fastapi import FastAPI
from starlette.types import ASGIApp

from oloproof import OloproofError, printable


def new_server(**settings: Any) -> FastAPI:
    """Make an app with no telemetry, and no API pages, which would load from a CDN."""
    return FastAPI(
        openapi_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        **settings,
    )


def listen(host: str, port: int) -> socket.socket:
    """Take a port, or any free one for 0. Visitors queue from now on, so its URL can be told."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such host"
        raise OloproofError(
            f"Cannot listen on {printable(host)}, port {port}: {cause}. Name another with --port."
        ) from None
    # Connections inherit it. Without it, a response's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def serve(app: ASGIApp, listener: socket.socket, **settings: Any) -> None:
    """Serve until interrupted. No address is logged, since some hold secrets."""
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, server_header=False, ws="none", **settings
    )
    uvicorn.Server(config).run([listener])
