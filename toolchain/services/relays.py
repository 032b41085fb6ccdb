"""Two real Nostr relays, an independent client, and a relay that sends whatever a test tells it to."""

import asyncio
import json
import ssl
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from socket import create_connection
from typing import Any

import nostr_sdk as sdk
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import ServerConnection, serve

from toolchain.services.case import Process, free_port, wait_for

CHANNEL = "blackthorn-world"


class Relay(Process):
    port: int

    @property
    def url(self) -> str:
        return f"ws://127.0.0.1:{self.port}"

    def wait_until_ready(self) -> None:
        wait_for("the relay", lambda: create_connection(("127.0.0.1", self.port))).close()


class SdkRelay(Relay):
    """The relay of `nostr-sdk`. With `min_pow`, it refuses every event that has no proof of work."""

    def __init__(self, folder: Path, min_pow: int = 0) -> None:
        self.port = free_port()
        super().__init__(
            [sys.executable, "-m", __name__, self.port, min_pow], folder / f"relay-{self.port}.log"
        )


class StrictRelay(Relay):
    """The relay `nostr-relay`, which refuses repeats and wrong dates."""

    def __init__(self, folder: Path) -> None:
        self.port = free_port()
        validators = [f"nostr_relay.validators.{name}" for name in ("is_signed", "is_recent")]
        settings = {
            "storage": {"sqlalchemy.url": f"sqlite+aiosqlite:///{folder}/relay.db", "validators": validators},
            "purple": {"host": "127.0.0.1", "port": self.port, "workers": 1},
            "gunicorn": {"bind": f"127.0.0.1:{self.port}", "workers": 1},
        }
        (folder / "relay.yaml").write_text(json.dumps(settings))
        command = ["nostr-relay", "-c", folder / "relay.yaml", "serve", "--use-uvicorn"]
        super().__init__(command, folder / "strict-relay.log", cwd=folder)


class Author:
    """A Nostr key, with `nostr-sdk` as its client."""

    def __init__(self) -> None:
        self.keys = sdk.Keys.generate()
        self.npub: str = self.keys.public_key().to_bech32()

    def sign(self, text: str, *, kind: int = 9, age: int = 0, t: str = CHANNEL, **tags: str) -> Any:
        """Returns a signed event, as JSON data."""
        builder = sdk.EventBuilder(sdk.Kind(kind), text)
        builder = builder.tags([sdk.Tag.parse(list(tag)) for tag in ({"t": t} | tags).items()])
        builder = builder.custom_created_at(sdk.Timestamp.from_secs(int(time.time()) - age))
        return json.loads(builder.finalize(self.keys).as_json())


async def _connect(url: str) -> Any:
    client = sdk.Client()
    await client.add_relay(sdk.RelayUrl.parse(url))
    await client.connect(timedelta(seconds=30))
    return client


def publish(event: Any, *relays: Relay) -> None:
    async def send(url: str) -> None:
        client = await _connect(url)
        output = await client.send_event(sdk.Event.from_json(json.dumps(event)))
        assert output.success, output.failed
        await client.shutdown()

    for relay in relays:
        asyncio.run(send(relay.url))


def read_all(relay: Relay) -> list[Any]:
    """Returns every event that a relay holds, after the client has verified it."""

    async def fetch() -> list[Any]:
        client = await _connect(relay.url)
        wanted = sdk.Filter().kinds([sdk.Kind(1), sdk.Kind(9)])
        events = await client.fetch_events(sdk.ReqTarget.auto([wanted]), timedelta(seconds=30))
        await client.shutdown()
        assert all(event.verify() for event in events)
        return [json.loads(event.as_json()) for event in events]

    return asyncio.run(fetch())


class LyingRelay:
    """Checks nothing, and sends its one subscriber whatever it is given."""

    def __init__(self) -> None:
        self.url = ""
        self.subscriber: ServerConnection | None = None
        self.received: list[Any] = []

    def handle(self, connection: ServerConnection) -> None:
        with suppress(ConnectionClosed):
            for text in connection:
                self.received.append(json.loads(text))
                self.subscriber = connection

    def send_text(self, text: str) -> None:
        subscriber = wait_for("a subscriber", lambda: self.subscriber)
        assert subscriber
        subscriber.send(text)

    def send(self, *events: Any) -> None:
        for event in events:
            self.send_text(json.dumps(["EVENT", "world", event]))


@contextmanager
def lying_relay(tls: ssl.SSLContext | None = None) -> Iterator[LyingRelay]:
    relay = LyingRelay()
    with serve(relay.handle, "127.0.0.1", 0, ssl=tls) as server:
        relay.url = f"{'wss' if tls else 'ws'}://127.0.0.1:{server.socket.getsockname()[1]}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield relay


async def _serve(port: int, min_pow: int) -> None:
    builder = sdk.LocalRelayBuilder().addr("127.0.0.1").port(port)
    relay = (builder.min_pow(min_pow) if min_pow else builder).build()
    await relay.run()
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(_serve(int(sys.argv[1]), int(sys.argv[2])))
