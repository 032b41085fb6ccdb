"""The live Delve and the town's bell, on real Monero and Litecoin daemons and a stand-in for Grin."""

import time
import wave
from collections.abc import Callable

from toolchain.services.case import ServiceTest, serving, wait_for
from toolchain.services.coins import Litecoind, Monerod, Wallet
from toolchain.services.game import Client, Server
from toolchain.services.stand_ins import GrinNode

# The Delve's safe opening is 30 s of game time, which runs late on a busy machine.
SAFE_SECONDS = 34
# Long enough for the server to announce a block, if it were going to.
SETTLE_SECONDS = 5
GIVE_UP = "tap Start; wait 300; tap Up; tap Up; tap Up; tap A; tap Down; tap A"


class ChainTest(ServiceTest):
    def setUp(self) -> None:
        super().setUp()
        self.monerod = self.enterContext(Monerod(self.folder / "xmr"))
        self.litecoind = self.enterContext(Litecoind(self.folder / "ltc"))
        with Wallet(self.folder / "miner", self.monerod) as miner:
            miner.create()
        self.mine: dict[str, Callable[[int], tuple[int, str]]] = {
            "XMR": miner.mine,
            "LTC": self.litecoind.mine,
        }
        for mine in self.mine.values():
            mine(5)
        flags = ["--chain-rpc", f"XMR={self.monerod.url}", "--chain-rpc", f"LTC={self.litecoind.url}"]
        self.flags = [*flags, "--chain-rpc-login", f"LTC={self.litecoind.cookie}"]

    def choose_live_delve(self, server: Server, name: str, chain: str) -> Client:
        client = self.enterContext(Client(server, name))
        client.play("autoplay arena 120000; wait 300; tap Left; tap A; until lobby; wait 400; tap Down")
        wait_for(
            "a live pace", lambda: client.text("tap Left; wait 300"), lambda text: f"live ({chain})" in text
        )
        return client

    def start_delves(self, server: Server, chains: dict[str, str]) -> dict[str, Client]:
        """Starts a live Delve for each name, on its chain."""
        server.wait_until_healthy()
        clients = {name: self.choose_live_delve(server, name, chain) for name, chain in chains.items()}
        for client in clients.values():
            client.screenshot("lobby-live")
            client.play("tap A; until dungeon")
        return clients

    def assert_playing(self, clients: dict[str, Client]) -> None:
        time.sleep(SETTLE_SECONDS)
        for client in clients.values():
            self.assertEqual(client.play()["screen"], "dungeon")
            self.assertNotIn("comes down", client.text())

    def verify_all(self, server: Server) -> list[str]:
        wait_for("the runs to end", lambda: server.admin("instances") == [])
        server.stop()
        return [server.run("verify", file) for file in sorted((self.folder / "data" / "replays").iterdir())]

    def test_a_block_buries_everyone_on_its_chain_and_the_replays_verify(self) -> None:
        server = self.enterContext(Server(self.folder, *self.flags))
        clients = self.start_delves(server, {"Wren": "XMR", "Ash": "XMR", "Moth": "LTC"})
        early, _ = self.mine["XMR"](1)
        clients["Wren"].wait_for_text(f"Block {early} came too soon")
        time.sleep(SAFE_SECONDS)

        blocks = []
        for chain, names in (("XMR", ["Wren", "Ash"]), ("LTC", ["Moth"])):
            self.assert_playing(clients)
            height, block_hash = self.mine[chain](1)
            clients[names[0]].wait_for_text(f"Block {height}! The roof comes down!")
            clients[names[0]].screenshot("delve-block")
            for name in names:
                self.assertIn("Buried", clients.pop(name).text("until result; wait 500"))
                blocks.append(f"block   {block_hash} {height} at ")
        for block, verdict in zip(blocks, self.verify_all(server), strict=True):
            self.assertIn(block, verdict)
            self.assertIn("the outcome agree", verdict)

    def test_a_reorganisation_a_burst_and_a_dead_daemon_bury_nobody(self) -> None:
        server = self.enterContext(Server(self.folder, *self.flags))
        clients = self.start_delves(server, {"Wren": "XMR", "Moth": "LTC"})
        time.sleep(SAFE_SECONDS)
        for undone, mined in ((1, 1), (2, 3), (0, 8)):
            for chain, daemon in (("XMR", self.monerod), ("LTC", self.litecoind)):
                if undone:
                    daemon.undo(undone)
                self.mine[chain](mined)
            self.assert_playing(clients)

        for name, chain, daemon in (("Wren", "XMR", self.monerod), ("Moth", "LTC", self.litecoind)):
            daemon.kill()
            clients[name].wait_for_text(f"The {chain} chain has gone quiet")
            clients[name].screenshot("delve-quiet")
            server.wait_for_failure(f"chain-rpc {chain} is not working")
            daemon.start()
            self.mine[chain](20)
            server.wait_until_healthy()
            time.sleep(SETTLE_SECONDS)
            self.mine[chain](1)
            self.assert_playing({name: clients[name]})
            clients[name].play(f"{GIVE_UP}; until result")
        for verdict in self.verify_all(server):
            self.assertIn("the chain went quiet", verdict)
            self.assertNotIn("block  ", verdict)

    def test_the_town_shows_heights_rings_for_a_new_block_and_starts_no_delve_on_a_quiet_chain(self) -> None:
        grin = self.enterContext(serving(GrinNode()))
        server = self.enterContext(Server(self.folder, *self.flags, "--chain-rpc", f"GRIN={grin.url}"))
        recording = self.folder / "town.wav"
        for blocks, should_ring in ((7, False), (1, True)):
            with Client(server, "Ash", "--record-audio", recording) as client:
                for row in (f"GRIN {grin.height}", "LTC 5", "XMR 5"):
                    client.wait_for_text(row)
                time.sleep(SETTLE_SECONDS)
                grin.height += blocks
                client.wait_for_text(f"GRIN {grin.height}")
                client.screenshot("town-bell")
                client.process.communicate("wait 500\n")
            with wave.open(str(recording)) as sound:
                last_second = sound.readframes(sound.getnframes())[-4 * sound.getframerate() :]
            self.assertEqual(any(last_second), should_ring)
        self.assertEqual(server.metrics()['blackthorn_chain_height{chain="GRIN"}'], 374_008)

        client = self.choose_live_delve(server, "Wren", "XMR")
        self.monerod.kill()
        client.wait_for_text("The XMR chain is quiet just now.")
        self.assertEqual(client.play("tap A; wait 1000")["screen"], "lobby")
        self.assertEqual(server.metrics()['blackthorn_service_up{service="chain-rpc LTC"}'], 1)
