"""Real Monero and Litecoin programs, on chains of their own that a test can mine and reorganise.

By default these daemons listen everywhere and call out, which the flags here turn off.
"""

import base64
import json
import os
import urllib.request
from pathlib import Path
from typing import Any

from toolchain.services.case import TIMEOUT_SECONDS, Process, free_port, wait_for

# A coinbase output can be spent after 60 blocks, and a transfer needs 16 such outputs for its ring.
BLOCKS_TO_SPEND = 82


def post(url: str, body: object, headers: dict[str, str] | None = None) -> Any:
    headers = {"Content-Type": "application/json"} | (headers or {})
    request = urllib.request.Request(url, json.dumps(body).encode(), headers)
    with urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS) as reply:
        return json.load(reply)


class MoneroRpc(Process):
    url: str

    def call(self, method: str, **params: object) -> Any:
        reply = post(f"{self.url}/json_rpc", {"jsonrpc": "2.0", "id": 0, "method": method, "params": params})
        assert "error" not in reply, f"{method}: {reply}"
        return reply["result"]


class Monerod(MoneroRpc):
    def __init__(self, folder: Path) -> None:
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        flags = f"""--regtest --offline --fixed-difficulty 1 --p2p-bind-ip 127.0.0.1
            --p2p-bind-port {free_port()} --rpc-bind-ip 127.0.0.1 --rpc-bind-port {self.port}
            --rpc-ssl disabled --no-zmq --no-igd --disable-dns-checkpoints --check-updates disabled
            --non-interactive --disable-rpc-ban --keep-fakechain"""
        super().__init__(["monerod", *flags.split(), "--data-dir", folder], folder / "output.log")

    def wait_until_ready(self) -> None:
        wait_for("monerod", lambda: self.call("get_info"))

    def mine(self, count: int, address: str) -> tuple[int, str]:
        """Returns the last block's height and hash."""
        mined = self.call("generateblocks", amount_of_blocks=count, wallet_address=address)
        return mined["height"], mined["blocks"][-1]

    def undo(self, count: int) -> None:
        """Removes blocks, and forgets their transactions."""
        post(f"{self.url}/pop_blocks", {"nblocks": count})
        self.call("flush_txpool")


class Wallet(MoneroRpc):
    """A wallet RPC. With a `login`, it opens the wallet that an earlier one made in the same folder."""

    def __init__(self, folder: Path, daemon: Monerod, login: str | None = None) -> None:
        self.daemon, self.folder, self.port = daemon, folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        flags = f"""--rpc-bind-ip 127.0.0.1 --rpc-bind-port {self.port} --rpc-ssl disabled
            --daemon-ssl disabled --daemon-address 127.0.0.1:{daemon.port} --trusted-daemon --no-dns
            --non-interactive"""
        command: list[object] = ["monero-wallet-rpc", *flags.split(), "--shared-ringdb-dir", folder / "ring"]
        command += ["--log-file", folder / "wallet.log"]
        if login:
            command += ["--rpc-login", login, "--wallet-file", folder / "wallet", "--password", ""]
        else:
            command += ["--disable-rpc-login", "--wallet-dir", folder]
        super().__init__(command, folder / "output.log", cwd=folder)

    def wait_until_ready(self) -> None:
        wait_for("the wallet", self.log.read_text, lambda log: "Starting wallet RPC server" in log)

    def create(self) -> None:
        self.call("create_wallet", filename="wallet", language="English")
        self.address: str = self.call("get_address")["address"]

    def create_view_only(self, owner: "Wallet") -> None:
        view_key = owner.call("query_key", key_type="view_key")["key"]
        self.call("generate_from_keys", filename="wallet", address=owner.address, viewkey=view_key)

    def mine(self, count: int) -> tuple[int, str]:
        return self.daemon.mine(count, self.address)

    def pay(self, address: str, amount: int, unlock_time: int = 0) -> None:
        """Sends a payment, and waits until the next block would hold it."""
        self.call("refresh")
        destinations = [{"address": address, "amount": amount}]
        sent = self.call("transfer", destinations=destinations, unlock_time=unlock_time)["tx_hash"]
        wait_for(
            "the pool",
            lambda: (
                sent
                in self.daemon.call("get_block_template", wallet_address=self.address)["blocktemplate_blob"]
            ),
        )

    def pay_uri(self, uri: str) -> None:
        """Pays a URI as the wallet itself reads it."""
        request = self.call("parse_uri", uri=uri)["uri"]
        self.pay(request["address"], request["amount"])


class Litecoind(Process):
    def __init__(self, folder: Path) -> None:
        port = free_port()
        self.url, self.cookie = f"http://127.0.0.1:{port}", folder / "regtest" / ".cookie"
        flags = f"""-regtest -listen=0 -connect=0 -dnsseed=0 -dns=0 -discover=0 -upnp=0 -listenonion=0
            -networkactive=0 -rpcbind=127.0.0.1 -rpcallowip=127.0.0.1 -rpcport={port} -disablewallet"""
        environment = {"HOME": str(folder), "PATH": os.environ["PATH"]}
        super().__init__(
            ["litecoind", *flags.split(), f"-datadir={folder}"], folder / "output.log", env=environment
        )

    def wait_until_ready(self) -> None:
        wait_for("litecoind", lambda: self.call("getblockchaininfo"))

    def call(self, method: str, *params: object) -> Any:
        login = {"Authorization": f"Basic {base64.b64encode(self.cookie.read_bytes()).decode()}"}
        return post(self.url, {"id": 0, "method": method, "params": params}, login)["result"]

    def mine(self, count: int) -> tuple[int, str]:
        """Returns the last block's height and hash. Each call pays a new script, so no block repeats."""
        hashes = self.call("generatetodescriptor", count, f"raw(08{os.urandom(8).hex()})")
        return self.call("getblockcount"), hashes[-1]

    def undo(self, count: int) -> None:
        self.call("invalidateblock", self.call("getblockhash", self.call("getblockcount") - count + 1))
