"""Payments through a stand-in for BTCPay Server, over TLS.

With GREENFIELD_DESCRIPTION naming a folder of BTCPay's OpenAPI files, they validate the traffic.
"""

import os
import shutil
import threading
from dataclasses import replace
from pathlib import Path

from toolchain.services.case import TIMEOUT_SECONDS, ServiceTest, serving
from toolchain.services.game import SMALL_CREDITS, Client, Server
from toolchain.services.greenfield import API_KEY, STORE, Gateway, load_description, validator
from toolchain.services.stand_ins import make_certificate

PRICE = "0.0001"


class BtcpayTest(ServiceTest):
    def setUp(self) -> None:
        super().setUp()
        self.authority, tls = make_certificate(self.folder / "tls")
        self.gateway = self.enterContext(serving(Gateway(tls)))
        self.key_file = self.folder / "btcpay.key"
        self.key_file.write_text(API_KEY + "\n")
        self.flags = [
            "--btcpay-url",
            self.gateway.url,
            "--btcpay-store",
            STORE,
            "--btcpay-key-file",
            self.key_file,
        ]

    def serve(self) -> Server:
        self.server = self.enterContext(Server(self.folder, *self.flags, "--tls-ca", self.authority))
        self.server.create_characters("Wren")
        return self.server

    def open(self, chain: str = "BTC") -> tuple[int, str]:
        invoice = self.server.admin("invoice", "Wren", "small", chain)
        return invoice["id"], invoice["address"]

    def play_every_status(self) -> None:
        server = self.serve()
        number, address = self.open()
        self.gateway.report(address, "New", "PaidPartial", paid="0.00004")
        server.wait_for_invoice(number, state="pending", received="4000")
        self.assertEqual(
            server.admin("invoice", "Wren", "small", "BTC")["uri"], f"bitcoin:{address}?amount=0.00006"
        )
        self.gateway.report(address, "Processing", "PaidOver", paid="0.0002")
        server.wait_for_invoice(number, state="processing")
        self.assertEqual(server.credits("Wren"), 0)
        self.gateway.report(address, "Settled", "PaidOver", paid="0.0002")
        server.wait_for_invoice(number, state="paid")
        self.gateway.report(address, "Settled", paid="0")
        server.wait_for_invoice(number, state="paid", review="undone")

        for status, additional, state, review in (
            ("Expired", "PaidLate", "expired", "late"),
            ("Settled", "PaidLate", "expired", "late"),
            ("Invalid", "None", "invalid", "refused"),
        ):
            number, address = self.open("LTC")
            self.gateway.report(address, status, additional, paid="0.05")
            server.wait_for_invoice(number, state=state, review=review)
        self.assertEqual(server.credits("Wren"), SMALL_CREDITS)
        server.run("check")

    def test_only_a_settled_invoice_grants_credits(self) -> None:
        self.play_every_status()

    def test_the_traffic_is_as_btcpay_describes_it(self) -> None:
        if not (folder := os.environ.get("GREENFIELD_DESCRIPTION")):
            self.skipTest("GREENFIELD_DESCRIPTION is not set")
        self.play_every_status()
        self.key_file.write_text("wrong")
        self.server.wait_for_failure("refused the login")
        validate = validator(load_description(Path(folder)))
        for exchange in self.gateway.exchanges:
            validate(exchange)
        print(f"{len(self.gateway.exchanges)} exchanges are valid")
        creation = next(it for it in self.gateway.exchanges if it.method == "POST")
        for broken in (
            replace(creation, body=creation.body | {"amount": 5}),
            replace(creation, body=creation.body | {"price": "5"}),
            replace(creation, reply=creation.reply | {"status": "Paid"}),
            replace(creation, headers={}),
        ):
            self.assertRaisesRegex(Exception, "not valid", validate, broken)

    def test_a_kill_during_creation_makes_one_invoice_and_a_restore_finds_it(self) -> None:
        server, killed = self.serve(), threading.Event()
        server.run("backup", self.folder / "backup.db")

        def kill() -> None:
            server.kill()
            killed.set()

        self.gateway.on_created = kill
        self.assertRaises(RuntimeError, self.open)
        self.assertTrue(killed.wait(TIMEOUT_SECONDS))
        server.start()
        number, address = self.open()
        self.assertEqual(len(self.gateway.invoices), 1)
        self.gateway.report(address, "Settled", paid=PRICE)
        for _ in range(2):
            server.wait_for_invoice(number, state="paid")
            self.assertEqual(server.credits("Wren"), SMALL_CREDITS)
            server.run("check")
            server.kill()
            shutil.rmtree(self.folder / "data")
            server.run("restore", self.folder / "backup.db")
            server.start()

    def test_a_restore_keeps_the_owners_decisions(self) -> None:
        server = self.serve()
        reversed_, address = self.open()
        self.gateway.report(address, "Settled", paid=PRICE)
        server.wait_for_invoice(reversed_, state="paid")
        server.run("backup", self.folder / "backup.db")
        server.admin("invoices", "--reverse", reversed_)
        for _ in range(2):
            number, address = self.open()
            self.gateway.report(address, "Expired", "PaidLate", paid=PRICE)
            server.wait_for_invoice(number, review="late")
            server.admin("invoices", "--grant", number)
        server.admin("ban", "ab" * 32)

        server.stop()
        server.run("restore", self.folder / "backup.db")
        server.start()
        server.wait_until_healthy()
        self.assertEqual([row["state"] for row in server.admin("invoices")], ["invalid", "paid", "paid"])
        self.assertEqual(server.credits("Wren"), 2 * SMALL_CREDITS)
        self.assertEqual(len(server.admin("bans")), 1)
        server.run("check")

    def test_an_invoice_for_another_amount_grants_nothing(self) -> None:
        server = self.serve()
        _, address = self.open()
        self.gateway.invoice_at(address)["amount"] = "0.00000001"
        self.gateway.report(address, "Settled", paid="0.00000001")
        server.wait_for_failure("btcpay BTC is not working: .* is for 0.00000001 BTC, not 0.0001 BTC")
        self.assertEqual(server.credits("Wren"), 0)
        self.assertNotIn(API_KEY, server.log.read_text())

    def test_a_player_chooses_a_chain_and_cancels(self) -> None:
        client = self.enterContext(Client(self.serve(), "Wren"))
        client.play("autoplay tailor 120000; tap X; until support")
        client.wait_for_text("BTC")
        client.play("tap Right; tap A; until invoice")
        client.wait_for_text("Waiting for your payment")
        self.assertRegex(client.scan_code("invoice-litecoin"), r"^litecoin:bcrt1q0+\?amount=0.05$")
        client.play("tap Y; wait 200; tap Down; tap A; until support")
        client.wait_for_text("Last invoice")
        self.assertEqual([row["state"] for row in self.server.admin("invoices")], ["expired"])

    def test_an_unknown_certificate_gets_no_key(self) -> None:
        self.enterContext(Server(self.folder, *self.flags)).wait_for_failure("btcpay BTC .*certificate")
        self.assertEqual(self.gateway.exchanges, [])
