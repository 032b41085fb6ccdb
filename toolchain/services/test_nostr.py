"""The World channel: real relays, a lying one, moderation, linked keys and TLS."""

import re
import time

from toolchain.services.case import ServiceTest, wait_for
from toolchain.services.game import Client, Server
from toolchain.services.relays import Author, SdkRelay, StrictRelay, lying_relay, publish, read_all
from toolchain.services.stand_ins import make_certificate

# The server reloads its bans and links at this interval.
KEY_RELOAD_SECONDS = 1.2


class NostrTest(ServiceTest):
    def join(self, name: str, *flags: object) -> tuple[Server, Client]:
        server = self.enterContext(Server(self.folder / name, "--name", f"{name}'s server", *flags))
        client = self.enterContext(Client(server, name))
        server.wait_until_healthy()
        client.open_world_chat()
        return server, client

    def test_two_relays_show_a_line_once_and_either_is_enough(self) -> None:
        first, strict = self.enterContext(SdkRelay(self.folder)), self.enterContext(StrictRelay(self.folder))
        flags = ["--nostr-relay", first.url, "--nostr-relay", strict.url, "--nostr-trust", "any"]
        (north, wren), (south, ash) = self.join("Wren", *flags), self.join("Ash", *flags)
        wren.say("through both")
        wait_for("the second copy", lambda: south.world_lines("repeated"))
        self.assertEqual(ash.wait_for_text("through both").count("through both"), 1)
        wren.play("tap L1")
        wren.say("for the Tower")
        wren.play("tap L1")
        wren.say("for this server")
        wren.play("tap R1; tap R1")

        first.kill()
        north.wait_for_failure(f"nostr-relay 127.0.0.1:{first.port} is not working")
        ash.say("through the strict one")
        wren.wait_for_text("through the strict one")
        publish(Author().sign("from a client #blackthorn-world"), strict)
        self.assertRegex(wren.wait_for_text("from a client"), r"Someone@Nostr#\w{6}\nfrom a client\n")
        self.assertEqual(len(read_all(strict)), 3)

        strict.kill()
        north.wait_for_failure(f"{strict.port} is not working")
        wren.say("to nobody")
        wren.wait_for_text("No relay is connected")
        first.start()
        for server in (north, south):
            wait_for(
                "a reconnection", lambda: server.get("/health"), lambda text: str(first.port) not in text
            )
        wren.say("back again")
        ash.wait_for_text("back again")

    def test_a_refusal_reaches_the_log_and_the_speaker(self) -> None:
        relay = self.enterContext(SdkRelay(self.folder, min_pow=40))
        server, client = self.join("Wren", "--nostr-relay", relay.url, "--nostr-kind", 1)
        client.say("no work done")
        client.wait_for_text("A relay refused your line: pow")
        self.assertIn("refused a World line: pow", server.log.read_text())

    def test_bad_events_and_a_flood_reach_no_player(self) -> None:
        relay, friend, stranger, flooder = self.enterContext(lying_relay()), Author(), Author(), Author()
        trust = f"{friend.npub},{flooder.keys.public_key().to_hex()}"
        server, client = self.join("Wren", "--nostr-relay", relay.url, "--nostr-trust", trust)
        good = friend.sign("good", n="[Server]", origin="Wren\n@#")
        relay.send(
            good | {"content": "BAD changed text"},
            friend.sign("BAD signature") | {"sig": good["sig"]},
            stranger.sign("BAD author") | {"pubkey": good["pubkey"]},
            good,
            good,
            friend.sign("BAD old", age=600),
            friend.sign("BAD future", age=-600),
            friend.sign("BAD" * 21),
            friend.sign("BAD" * 100_000),
            friend.sign("BAD\x1b[2J"),
            friend.sign("BAD kind", kind=1),
            friend.sign("BAD channel", t="other"),
            stranger.sign("BAD stranger"),
        )
        for garbage in ("", "[]", '["EVENT"]', "[" * 5000):
            relay.send_text(garbage)
        relay.send(friend.sign("last"))
        text = client.wait_for_text("last")
        self.assertNotIn("BAD", text)
        self.assertEqual(re.findall(r".*\ngood", text), ["Server@Wren\ngood"])
        expected = {
            "forged": 3,
            "repeated": 1,
            "stale": 2,
            "unfit": 2,
            "untrusted": 1,
            "unreadable": 5,
            "received": 2,
        }
        self.assertEqual({outcome: server.world_lines(outcome) for outcome in expected}, expected)

        relay.send(*[flooder.sign(f"flood {number}") for number in range(3000)])
        relay.send(friend.sign("after the flood", n="W" * 50, origin="W" * 50))
        client.wait_for_text("after the flood")
        client.screenshot("chat-long-name")
        self.assertLessEqual(server.world_lines("received"), 3 + 24)
        self.assertEqual([message[0] for message in relay.received], ["REQ"])

        relay.send_text("x" * 2_000_000)
        wait_for("a new subscription", lambda: len(relay.received) == 2)

    def test_a_key_is_linked_then_silenced_and_a_player_turns_the_channel_off(self) -> None:
        relay, author, friend = self.enterContext(SdkRelay(self.folder)), Author(), Author()
        server, client = self.join("Wren", "--nostr-relay", relay.url, "--nostr-trust", friend.npub)
        client.play("tap L2; until keylink")
        for key, button in ((Author(), "Y"), (author, "A")):
            [note] = re.findall(r"#blackthornlink \w+", client.wait_for_text("#blackthornlink"))
            client.screenshot("key-challenge")
            publish(key.sign(f"Linking. {note}", kind=1, t="blackthornlink"), relay)
            client.wait_for_text(key.npub)
            client.screenshot("key-answered")
            client.play(f"tap {button}")
        client.wait_for_text("is linked")
        client.play("tap B; until chat")

        def is_shown(text: str) -> bool:
            """Posts with the linked key, and returns whether that reaches the player before a later line."""
            time.sleep(KEY_RELOAD_SECONDS)
            publish(author.sign(text, kind=1, n="Other"), relay)
            publish(friend.sign(f"done with {text.upper()}"), relay)
            return f"Wren\n{text}" in client.wait_for_text(f"done with {text.upper()}")

        self.assertTrue(is_shown("linked"))
        self.assertEqual(
            server.admin("world")["lines"][0], {"key": author.npub, "speaker": "Wren", "text": "linked"}
        )
        for sanction, target in (("mute", "Wren"), ("mute", author.npub), ("ban", author.npub)):
            server.admin(sanction, target)
            self.assertFalse(is_shown(f"under a {sanction} of {target[:4]}"))
            server.admin(f"un{sanction}", target)
        self.assertTrue(is_shown("free"))

        server.admin("mute", "Wren")
        client.say("muted words")
        client.wait_for_text("has muted you")
        self.assertNotIn("muted words", [event["content"] for event in read_all(relay)])

        self.assertIn("turned the World channel off", client.text("tap Select; wait 100"))
        received = server.world_lines("received")
        publish(friend.sign("while off"), relay)
        wait_for("the line", lambda: server.world_lines("received") > received)
        self.assertNotIn("while off", client.text("wait 500; tap Select; wait 100"))

    def test_tls_needs_a_trusted_certificate_for_the_right_name(self) -> None:
        author = Author()
        authority, tls = make_certificate(self.folder / "right")
        other_authority, other_tls = make_certificate(self.folder / "wrong", "DNS:relay.test")
        relay, misnamed = self.enterContext(lying_relay(tls)), self.enterContext(lying_relay(other_tls))
        flags = ["--nostr-relay", f"{relay.url},{misnamed.url}", "--tls-ca", other_authority]
        with Server(self.folder / "doubter", *flags) as server:
            server.wait_for_failure(f"{relay.url[6:]} is not working: .*invalid peer certificate")
            server.wait_for_failure(f"{misnamed.url[6:]} is not working: .*not valid for name")
        self.assertEqual(relay.received + misnamed.received, [])

        _, client = self.join(
            "Wren", "--nostr-relay", relay.url, "--nostr-trust", "any", "--tls-ca", authority
        )
        relay.send(author.sign("over TLS"))
        client.wait_for_text("over TLS")
        client.say("and back")
        wait_for(
            "the line",
            lambda: relay.received[-1],
            lambda it: it[0] == "EVENT" and it[1]["content"] == "and back",
        )
