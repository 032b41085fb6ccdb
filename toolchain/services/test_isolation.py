"""What a server does with no services, and with services that hang or lie."""

import time

from toolchain.services.case import ServiceTest, free_port, serving, wait_for
from toolchain.services.game import Client, Server
from toolchain.services.greenfield import API_KEY, STORE
from toolchain.services.stand_ins import Liar, hanging_socket

LATENESS = "blackthorn_tick_lateness_seconds"
# Longer than a service's timeout, so that each hangs, fails and hangs again while it is measured.
MEASURED_SECONDS = 25
TICK_RATE = 30


class IsolationTest(ServiceTest):
    def every_service(self, port: int) -> list[object]:
        url = f"http://127.0.0.1:{port}"
        (self.folder / "key").write_text(API_KEY)
        flags: list[object] = [
            "--btcpay-url",
            url,
            "--btcpay-store",
            STORE,
            "--btcpay-key-file",
            self.folder / "key",
        ]
        flags += ["--wallet-rpc", f"XMR={url},WOW={url}", "--nostr-relay", f"ws://127.0.0.1:{port}"]
        return [*flags, "--chain-rpc", ",".join(f"{it}={url}" for it in ("GRIN", "XMR", "LTC", "WOW", "BTC"))]

    def traced_connections(self, name: str, *flags: object) -> list[str]:
        """Plays on a server under strace, and returns its calls that name an internet address."""
        trace = self.folder / f"{name}.trace"
        calls = "trace=connect,sendto,sendmsg,sendmmsg"
        prefix = ("strace", "--daemonize", "--follow-forks", "-e", calls, "-o", trace)
        with Server(self.folder / name, *flags, prefix=prefix) as server, Client(server, "Wren") as client:
            tabs = client.text("tap R2; until chat; tap A; wait 200")
            self.assertEqual("World" in tabs, bool(flags))
            self.assertNotIn("Buy credits", client.text("tap B; autoplay tailor 120000; wait 500"))
            server.stop()
        return [line for line in trace.read_text().splitlines() if "AF_INET" in line]

    def test_by_default_the_server_opens_no_connection_and_sells_nothing(self) -> None:
        self.assertEqual(self.traced_connections("default"), [])
        self.assertTrue(self.traced_connections("control", "--nostr-relay", f"ws://127.0.0.1:{free_port()}"))

    def test_with_every_service_hanging_players_log_in_and_ticks_keep_time(self) -> None:
        port = self.enterContext(hanging_socket()).getsockname()[1]
        server = self.enterContext(Server(self.folder, *self.every_service(port)))
        client = self.enterContext(Client(server, "Wren"))
        self.assertEqual(server.get("/health").count("is not working"), 10)
        client.play("autoplay tailor 120000; tap X; until support")
        client.wait_for_text("BTC")

        def ticks() -> tuple[float, float, float]:
            metrics = server.metrics()
            return time.monotonic(), metrics[f"{LATENESS}_count"], metrics[f'{LATENESS}_bucket{{le="0.02"}}']

        before = ticks()
        client.play("tap A; until invoice")
        client.wait_for_text("cannot take a payment now")
        client.screenshot("invoice-failed")
        time.sleep(max(0, before[0] + MEASURED_SECONDS - time.monotonic()))
        seconds, count, on_time = (now - then for now, then in zip(ticks(), before, strict=True))
        print(f"{count / seconds:.2f} ticks a second, and {on_time:.0f} of {count:.0f} within 20 ms")
        self.assertGreater(count / seconds, 0.95 * TICK_RATE)
        self.assertGreater(on_time / count, 0.95)
        self.assertNotIn("has not answered yet", server.get("/health"))
        self.assertEqual(server.get("/metrics").count("\nblackthorn_service_up{"), 10)
        server.stop()
        self.assertEqual(server.process.returncode, 0)

    def test_nonsense_and_endless_replies_are_named_and_harm_nothing(self) -> None:
        liar = self.enterContext(serving(Liar()))
        server = self.enterContext(Server(self.folder, *self.every_service(liar.server_port)))
        for reply, cause in (
            (b"<html>", "not what the API describes"),
            (b'{"result": {"Ok": 7}}', "not what the API describes"),
            (b" " * 9_000_000, "larger than request limit"),
        ):
            liar.reply = reply
            for service in (
                "chain-rpc XMR",
                "chain-rpc LTC",
                "chain-rpc GRIN",
                "wallet-rpc XMR",
                "btcpay BTC",
            ):
                server.wait_for_failure(f"{service} is not working: .*{cause}")
        wait_for("the town", self.enterContext(Client(server, "Wren")).text)
        self.assertEqual(server.metrics()["blackthorn_breakdowns_total"], 0)
