"""One real payment and one bridged line, as players make them. CI runs these."""

from toolchain.services.case import ServiceTest, wait_for
from toolchain.services.coins import BLOCKS_TO_SPEND, Monerod, Wallet
from toolchain.services.game import SMALL_CREDITS, Client, Server
from toolchain.services.relays import CHANNEL, Author, SdkRelay, publish, read_all


class QuickTest(ServiceTest):
    def test_a_wallet_pays_the_code_on_the_screen_and_a_cosmetic_unlocks(self) -> None:
        daemon = self.enterContext(Monerod(self.folder / "chain"))
        payer, shop = (self.enterContext(Wallet(self.folder / name, daemon)) for name in ("payer", "shop"))
        payer.create()
        shop.create()
        payer.mine(BLOCKS_TO_SPEND)
        server = self.enterContext(
            Server(self.folder, "--wallet-rpc", f"XMR={shop.url}", "--confirmations", 2)
        )
        client = self.enterContext(Client(server, "Wren"))
        self.assertNotIn("Wear", client.text("autoplay tailor 120000; wait 500").split("\n"))
        server.wait_until_healthy()

        client.play("tap X; until support")
        client.wait_for_text("Unlocks")
        client.screenshot("support")
        client.play("tap A; until invoice")
        client.wait_for_text("Waiting for your payment")
        payer.pay_uri(client.scan_code("invoice"))
        client.wait_for_text("0 of 2")
        payer.mine(1)
        client.wait_for_text("1 of 2")
        client.screenshot("invoice-confirming")
        self.assertEqual(client.play()["credits"], 0)
        payer.mine(1)
        client.wait_for_text("Paid. Thank you")
        client.screenshot("invoice-paid")
        self.assertEqual(client.play()["credits"], SMALL_CREDITS)

        client.play("tap B; tap B; until tailor")
        wait_for("an outfit to wear", lambda: client.play()["text"], lambda text: "Wear" in text)
        client.play("tap A")
        client.wait_for_text("Take off")
        server.run("check")

    def test_players_on_two_servers_and_an_independent_client_talk(self) -> None:
        relay, author = self.enterContext(SdkRelay(self.folder)), Author()
        flags = ["--nostr-relay", relay.url, "--nostr-trust"]
        north = self.enterContext(Server(self.folder / "north", "--name", "North", *flags, "any"))
        trusted = f"{north.admin('world')['key']},{author.npub}"
        south = self.enterContext(Server(self.folder / "south", "--name", "South", *flags, trusted))
        wren, ash = self.enterContext(Client(north, "Wren")), self.enterContext(Client(south, "Ash"))
        for server, client in ((north, wren), (south, ash)):
            server.wait_until_healthy()
            client.open_world_chat()

        wren.say("Hello, South")
        self.assertIn("Wren@North\nHello, South", ash.wait_for_text("Hello, South"))
        ash.say("Hello, North")
        mark = south.admin("world")["key"][5:11]
        self.assertIn(f"Ash@South#{mark}\nHello, North", wren.wait_for_text("Hello, North"))
        publish(author.sign("Hello from outside", n="Moth"), relay)
        self.assertIn("Moth@Nostr\nHello from outside", ash.wait_for_text("outside"))
        ash.screenshot("chat-world")

        events = {event["content"]: event for event in read_all(relay)}
        self.assertEqual(len(read_all(relay)), 3)
        self.assertEqual(events["Hello, South"]["kind"], 9)
        self.assertEqual(events["Hello, South"]["tags"], [["t", CHANNEL], ["n", "Wren"], ["origin", "North"]])
        self.assertEqual(wren.text().count("Hello, South"), 1)
