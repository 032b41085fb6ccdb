"""Payments that go wrong, and crashes and restores, with a real Monero chain and a view-only wallet."""

import shutil
import sqlite3
import threading
from collections.abc import Callable
from contextlib import closing
from typing import Any

from toolchain.services.case import TIMEOUT_SECONDS, ServiceTest, serving, wait_for
from toolchain.services.coins import BLOCKS_TO_SPEND, Monerod, Wallet
from toolchain.services.game import SMALL_CREDITS, SMALL_PRICE, Client, Server
from toolchain.services.stand_ins import RpcProxy

CONFIRMATIONS = 2


class MoneroTest(ServiceTest):
    daemon: Monerod
    payer: Wallet
    owner: Wallet

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.daemon = cls.enterClassContext(Monerod(cls.shared / "chain"))
        cls.payer, cls.owner = (
            cls.enterClassContext(Wallet(cls.shared / it, cls.daemon)) for it in ("a", "b")
        )
        cls.payer.create()
        cls.payer.mine(BLOCKS_TO_SPEND)

    def setUp(self) -> None:
        super().setUp()
        self.owner.call("create_wallet", filename=self.id(), language="English")
        self.owner.address = self.owner.call("get_address")["address"]
        self.shop = self.enterContext(Wallet(self.folder / "shop", self.daemon))
        self.shop.create_view_only(self.owner)
        self.proxy = self.enterContext(serving(RpcProxy(self.shop.url)))

    def serve(self, *flags: object, names: tuple[str, ...] = ("Wren",), url: str = "") -> Server:
        wallet = ["--wallet-rpc", url or f"XMR={self.proxy.url}", "--confirmations", CONFIRMATIONS]
        self.server = self.enterContext(Server(self.folder, *wallet, *flags))
        self.server.create_characters(*names)
        return self.server

    def open(self, name: str = "Wren") -> tuple[int, str]:
        invoice = self.server.admin("invoice", name, "small", "XMR")
        self.assertEqual(invoice["amount"], str(SMALL_PRICE))
        return invoice["id"], invoice["address"]

    def pay_and_confirm(self, address: str, amount: int = SMALL_PRICE, unlock_time: int = 0) -> None:
        self.payer.pay(address, amount, unlock_time)
        self.payer.mine(CONFIRMATIONS)

    def assert_credits(self, packages: int, name: str = "Wren") -> None:
        """Checks the credits, once the server has polled twice more, and audits the database."""
        polls = threading.Semaphore(0)
        self.proxy.on_reply = lambda method, _: polls.release() if method == "refresh" else None
        self.assertTrue(all(polls.acquire(timeout=TIMEOUT_SECONDS) for _ in range(2)))
        self.assertEqual(self.server.credits(name), packages * SMALL_CREDITS)
        self.server.run("check")

    def test_an_underpayment_is_topped_up_and_an_overpayment_buys_one_package(self) -> None:
        server = self.serve()
        number, address = self.open()
        self.pay_and_confirm(address, SMALL_PRICE - 1)
        server.wait_for_invoice(number, state="pending", received=str(SMALL_PRICE - 1))
        self.assert_credits(0)
        with Client(server, "Wren") as client:
            client.play("autoplay tailor 120000; tap X; until support")
            client.wait_for_text("Show the invoice")
            client.play("tap A; until invoice")
            client.wait_for_text("Send the rest")
            uri = client.scan_code("invoice-partial")
        self.assertEqual(uri, f"monero:{address}?tx_amount=0.000000000001")
        self.payer.pay_uri(uri)
        self.payer.mine(CONFIRMATIONS)
        server.wait_for_invoice(number, state="paid")

        second, other_address = self.open()
        self.assertNotEqual(other_address, address)
        self.pay_and_confirm(other_address, 3 * SMALL_PRICE)
        self.pay_and_confirm(address)
        server.wait_for_invoice(second, state="paid", review="overpaid")
        server.wait_for_invoice(number, received=str(2 * SMALL_PRICE), review="overpaid")
        self.assert_credits(2)
        self.owner.call("refresh")
        self.assertEqual(self.owner.call("get_balance")["balance"], 5 * SMALL_PRICE)

    def test_a_time_locked_payment_gives_nothing(self) -> None:
        server = self.serve()
        number, address = self.open()
        self.pay_and_confirm(address, unlock_time=1_000_000)
        self.payer.mine(10)
        server.wait_for_invoice(number, state="invalid", review="refused", received="0")
        self.assert_credits(0)

    def test_late_and_partial_payments_wait_for_the_owner_and_one_during_downtime_does_not(self) -> None:
        server = self.serve("--invoice-minutes", 1, names=("Away", "Late", "Short"))
        [(away, away_address), (late, late_address), (short, short_address)] = map(
            self.open, ("Away", "Late", "Short")
        )
        self.pay_and_confirm(short_address, SMALL_PRICE // 2)
        server.stop()
        self.pay_and_confirm(away_address)
        # Another server, which has no wallet, tells when the invoices have expired.
        with Server(self.folder) as clock:
            clock.wait_for_invoice(short, state="expired")
        server.start()
        server.wait_for_invoice(away, state="paid")
        self.pay_and_confirm(late_address)
        server.wait_for_invoice(late, state="expired", review="late", confirmations=CONFIRMATIONS)
        reviews = [(row["id"], row["review"]) for row in server.admin("invoices", "--review")]
        self.assertEqual(reviews, [(late, "late"), (short, "partial")])
        self.assertEqual(server.metrics()["blackthorn_invoices_to_review"], 2)
        self.assert_credits(0, "Late")

        server.admin("invoices", "--grant", late)
        server.admin("invoices", "--dismiss", short)
        self.assertRaisesRegex(RuntimeError, "granted already", server.admin, "invoices", "--grant", late)
        for packages, name in ((1, "Away"), (1, "Late"), (0, "Short")):
            self.assert_credits(packages, name)
        self.assertEqual(server.admin("invoices", "--review"), [])

    def test_a_reorganisation_before_the_grant_gives_nothing_and_one_after_it_is_reviewed(self) -> None:
        server = self.serve()
        number, address = self.open()
        self.payer.pay(address, SMALL_PRICE)
        self.payer.mine(1)
        server.wait_for_invoice(number, state="processing", confirmations=1)
        self.daemon.undo(1)
        self.payer.mine(3)
        server.wait_for_invoice(number, state="pending", received="0")
        self.assert_credits(0)

        self.pay_and_confirm(address)
        server.wait_for_invoice(number, state="paid")
        self.daemon.undo(CONFIRMATIONS)
        self.payer.mine(CONFIRMATIONS + 1)
        server.wait_for_invoice(number, state="paid", review="undone")
        self.assert_credits(1)
        server.admin("invoices", "--reverse", number)
        self.assertRaisesRegex(RuntimeError, "is not paid", server.admin, "invoices", "--reverse", number)
        self.assert_credits(0)

    def kill_at(self, is_step: Callable[[str, Any], object], cause: Callable[[], object]) -> None:
        """Kills the server when the wallet has answered a call that `is_step` picks, and starts it again."""
        killed = threading.Event()

        def on_reply(method: str, reply: Any) -> None:
            if is_step(method, reply) and not killed.is_set():
                self.server.kill()
                killed.set()

        self.proxy.on_reply = on_reply
        cause()
        self.assertTrue(killed.wait(TIMEOUT_SECONDS))
        self.server.run("check")
        self.server.start()

    def test_a_kill_at_each_step_grants_once(self) -> None:
        server = self.serve()
        addresses: set[str] = set()

        def transfers(reply: Any, name: str) -> list[Any]:
            return [it for it in reply["result"].get(name, []) if it["address"] == address]

        for count, step in enumerate(("get_address", "create_address", "label_address", "store"), start=1):
            server.wait_until_healthy()
            self.kill_at(lambda method, _: method == step, lambda: self.assertRaises(RuntimeError, self.open))
            number, address = self.open()
            self.assertEqual(len(server.admin("invoices")), count)
            self.assertNotIn(address, addresses)
            addresses.add(address)
            self.kill_at(
                lambda _, reply: transfers(reply, "pool"), lambda: self.payer.pay(address, SMALL_PRICE)
            )
            for depth in range(1, CONFIRMATIONS + 1):
                self.assertEqual(server.credits("Wren"), (count - 1) * SMALL_CREDITS)
                self.kill_at(
                    lambda _, reply: any(it["confirmations"] == depth for it in transfers(reply, "in")),
                    lambda: self.payer.mine(1),
                )
            server.wait_for_invoice(number, state="paid")
            server.kill()
            server.start()
            self.assert_credits(count)

    def test_a_restore_loses_no_payment_and_repeats_none(self) -> None:
        server = self.serve(names=("Wren", "Ash"))
        first, address = self.open()
        self.pay_and_confirm(address)
        server.wait_for_invoice(first, state="paid")
        known, address = self.open("Ash")
        server.run("backup", self.folder / "backup.db")
        self.pay_and_confirm(address)
        server.create_characters("Newcomer")
        [(lost, address), (orphan, orphan_address)] = self.open(), self.open("Newcomer")
        self.payer.pay(orphan_address, SMALL_PRICE)
        self.pay_and_confirm(address)
        for number in (known, lost, orphan):
            server.wait_for_invoice(number, state="paid")

        server.kill()
        shutil.rmtree(self.folder / "data")
        server.run("restore", self.folder / "backup.db")
        server.start()
        server.wait_for_invoice(orphan, name="Newcomer", review="unclaimed")
        self.assert_credits(2)
        self.assert_credits(1, "Ash")
        server.admin("invoices", "--grant", orphan, "--to", "Ash")
        self.assert_credits(2, "Ash")
        self.assertNotIn(self.open()[1], (address, orphan_address))

        server.stop()
        with closing(sqlite3.connect(self.folder / "data" / "blackthorn.db")) as database, database:
            columns = "account_id, amount, reason, invoice_id, at"
            database.execute(
                f"INSERT INTO credit_ledger ({columns}) SELECT {columns} FROM credit_ledger LIMIT 1"
            )
        self.assertRaisesRegex(
            RuntimeError, "is paid for 110 credits, and the ledger gave", server.run, "check"
        )

    def test_the_run_of_unpaid_addresses_is_bounded_and_its_last_reaches_the_owner(self) -> None:
        server = self.serve(names=("Wren", "Ash"))
        for count in (64, 64, 21):
            self.shop.call("create_address", account_index=0, count=count)
        number, address = self.open()
        self.assertRaisesRegex(RuntimeError, "last 150 subaddresses are unpaid", self.open, "Ash")
        self.pay_and_confirm(address)
        server.wait_for_invoice(number, state="paid")
        self.owner.call("refresh")
        self.assertEqual(self.owner.call("get_balance")["balance"], SMALL_PRICE)
        self.assertNotEqual(self.open("Ash")[1], address)

    def test_a_digest_login_comes_from_a_file_and_wownero_has_its_own_decimals(self) -> None:
        self.shop.stop()
        wallet = self.enterContext(Wallet(self.folder / "shop", self.daemon, login="shop:s3cret:word"))
        login = self.folder / "login"
        login.write_text("shop:wrong")
        server = self.serve("--wallet-rpc-login", f"wow={login}", url=f"WOW={wallet.url}/")
        server.wait_for_failure("wallet-rpc WOW is not working: it refused the login")
        self.assertRaisesRegex(
            RuntimeError, "refused the login", server.admin, "invoice", "Wren", "small", "WOW"
        )

        login.write_bytes(b"\xef\xbb\xbfshop:s3cret:word\r\n")
        server.wait_until_healthy()
        invoice = server.admin("invoice", "Wren", "small", "wow")
        self.assertEqual(invoice["uri"], f"wownero:{invoice['address']}?tx_amount=0.1")
        self.pay_and_confirm(invoice["address"], int(invoice["amount"]))
        wait_for("the credits", lambda: server.credits("Wren") == SMALL_CREDITS)
        self.assertNotIn("s3cret", server.log.read_text())
