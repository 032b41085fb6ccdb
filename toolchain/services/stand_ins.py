"""HTTP servers that the tests write themselves: a proxy that can interrupt a call, a Grin node and a liar."""

import json
import socket
import ssl
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from toolchain.services.coins import post


class JsonServer(ThreadingHTTPServer):
    """Answers each request with `answer`, as JSON unless it returns bytes."""

    def __init__(self, tls: ssl.SSLContext | None = None) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)

    def answer(self, request: BaseHTTPRequestHandler, body: Any) -> tuple[int, object]:
        raise NotImplementedError


class _Handler(BaseHTTPRequestHandler):
    server: JsonServer

    def do_GET(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, reply = self.server.answer(self, json.loads(body) if body else None)
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        # The game's server may have been killed, or may have refused the reply for its size.
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    def do_POST(self) -> None:
        self.do_GET()

    def log_message(self, *_: Any, **__: Any) -> None:
        pass


class RpcProxy(JsonServer):
    """Forwards JSON-RPC, and calls `on_reply` once the service has acted and before the caller knows."""

    def __init__(self, target: str) -> None:
        super().__init__()
        self.target = target
        self.on_reply: Callable[[str, Any], None] = lambda method, reply: None

    def answer(self, request: BaseHTTPRequestHandler, body: Any) -> tuple[int, object]:
        reply = post(self.target + request.path, body)
        self.on_reply(body["method"], reply)
        return 200, reply


class GrinNode(JsonServer):
    """The two calls of Grin's foreign API that the server uses, written from the API's documentation."""

    height = 374_000

    def answer(self, request: BaseHTTPRequestHandler, body: Any) -> tuple[int, object]:
        assert request.path == "/v2/foreign"
        if body["method"] == "get_tip":
            hashes = {
                "last_block_pushed": f"{self.height:064x}",
                "prev_block_to_last": f"{self.height - 1:064x}",
            }
            result = {"height": self.height, "total_difficulty": 1, **hashes}
        else:
            assert (body["method"], body["params"][0], body["params"][2]) == ("get_header", None, None)
            height = int(body["params"][1], 16)
            now = time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime())
            result = {
                "height": height,
                "hash": f"{height:064x}",
                "previous": f"{height - 1:064x}",
                "timestamp": now,
            }
        return 200, {"id": body["id"], "jsonrpc": "2.0", "result": {"Ok": result}}


class Liar(JsonServer):
    """Gives the same reply to everything."""

    reply = b"{}"

    def answer(self, request: BaseHTTPRequestHandler, body: Any) -> tuple[int, object]:
        return 200, self.reply


def hanging_socket() -> socket.socket:
    """Returns a socket that accepts connections, and never answers."""
    return socket.create_server(("127.0.0.1", 0), backlog=256)


def make_certificate(folder: Path, name: str = "IP:127.0.0.1") -> tuple[Path, ssl.SSLContext]:
    """Makes an authority and its certificate for `name`. Returns the authority's file and a context."""
    folder.mkdir(parents=True)
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    for arguments in (
        "-subj /CN=authority -keyout ca.key -out ca.pem",
        f"""-subj /CN=service -keyout own.key -out own.pem -CA ca.pem -CAkey ca.key
            -addext subjectAltName={name} -addext basicConstraints=CA:FALSE""",
    ):
        subprocess.run(f"{new} {arguments}".split(), cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "own.pem", folder / "own.key")
    return folder / "ca.pem", context
