"""A stand-in for a BTCPay Server store, and a check of its traffic against BTCPay's own API description."""

import json
import ssl
import time
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from toolchain.services.stand_ins import JsonServer

STORE = "9CiNzKoANXxmk5ayZngSXrHTiVvvgCrwrpFQd4m2K776"
API_KEY = "0123456789abcdef0123456789abcdef01234567"
ROUTE = f"/api/v1/stores/{STORE}/invoices"


@dataclass
class Exchange:
    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]
    body: Any
    status: int
    reply: Any


class Gateway(JsonServer):
    def __init__(self, tls: ssl.SSLContext | None = None) -> None:
        super().__init__(tls)
        # Each invoice with its payment methods and its search terms, oldest first.
        self.invoices: list[tuple[dict[str, Any], list[str]]] = []
        self.exchanges: list[Exchange] = []
        self.on_created: Callable[[], None] = lambda: None

    def answer(self, request: BaseHTTPRequestHandler, body: Any) -> tuple[int, object]:
        url = urlsplit(request.path)
        query = dict(parse_qsl(url.query))
        reply: object
        if url.path != ROUTE or request.headers["Authorization"] != f"token {API_KEY}":
            status, reply = 401, {"code": "unauthenticated", "message": "Authentication is required"}
        else:
            status, reply = 200, self._create(body) if request.command == "POST" else self._list(query)
        reply = json.loads(json.dumps(reply))
        self.exchanges.append(
            Exchange(request.command, url.path, query, dict(request.headers), body, status, reply)
        )
        return status, reply

    def _create(self, body: Any) -> object:
        now, number = int(time.time()), len(self.invoices)
        invoice = {
            "id": f"Inv{number:019}",
            "storeId": STORE,
            "amount": f"{Decimal(body['amount']):.8f}",
            "currency": body["currency"],
            "type": "Standard",
            "createdTime": now,
            "expirationTime": now + 60 * body["checkout"]["expirationMinutes"],
            "metadata": body["metadata"],
            "checkout": body["checkout"],
            "archived": False,
        }
        [method] = body["checkout"]["paymentMethods"]
        details = {"paymentMethodId": method, "destination": f"bcrt1q{number:038}", "activated": True}
        self.invoices.append((invoice | {"paymentMethods": [details]}, body["additionalSearchTerms"]))
        self.report(details["destination"], "New", paid="0")
        self.on_created()
        return invoice | {"status": "New", "additionalStatus": "None"}

    def _list(self, query: dict[str, str]) -> object:
        found = [
            {
                key: value
                for key, value in invoice.items()
                if key != "paymentMethods" or "includePaymentMethods" in query
            }
            for invoice, terms in reversed(self.invoices)
            if query.get("orderId") in (None, invoice["metadata"]["orderId"])
            and query.get("textSearch") in (None, *terms)
        ]
        return found[int(query.get("skip", 0)) :][: int(query.get("take", len(found)))]

    def invoice_at(self, address: str) -> dict[str, Any]:
        return next(it for it, _ in self.invoices if it["paymentMethods"][0]["destination"] == address)

    def report(self, address: str, status: str, additional: str = "None", *, paid: str) -> None:
        invoice = self.invoice_at(address)
        due = Decimal(invoice["amount"]) - Decimal(paid)
        method = invoice["paymentMethods"][0] | {
            "totalPaid": paid,
            "due": f"{due:f}",
            "amount": invoice["amount"],
        }
        invoice.update(status=status, additionalStatus=additional, paidAmount=paid, paymentMethods=[method])


def load_description(folder: Path) -> dict[str, Any]:
    """Merges the JSON files that make up Greenfield's OpenAPI description."""
    merged: dict[str, Any] = {}

    def merge(into: dict[str, Any], part: dict[str, Any]) -> None:
        for key, value in part.items():
            if isinstance(value, dict):
                merge(into.setdefault(key, {}), value)
            else:
                into.setdefault(key, value)

    for file in sorted(folder.glob("*.json")):
        merge(merged, json.loads(file.read_text(encoding="utf-8-sig")))
    # Each route lists the API key and the password in one requirement, which to a validator means both.
    for operation in (it for path in merged["paths"].values() for it in path.values() if "security" in it):
        operation["security"] = [
            {name: scopes} for it in operation["security"] for name, scopes in it.items()
        ]
    schemas = merged["components"]["schemas"]
    for name in ("CreateInvoiceRequest", "InvoiceData"):
        schemas[name] = _with_inherited_properties(schemas[name], schemas)
    schemas["InvoiceDataList"]["items"] = _with_inherited_properties(
        schemas["InvoiceDataList"]["items"], schemas
    )
    return merged | {"servers": [{"url": "/"}]}


def _with_inherited_properties(schema: dict[str, Any], schemas: dict[str, Any]) -> dict[str, Any]:
    """Flattens an `allOf` into one object that allows no other property.

    BTCPay writes inheritance as an `allOf` with a closed part, which to a validator forbids the inherited
    properties, so that no invoice could be valid.
    """
    parts = [schemas[part["$ref"].split("/")[-1]] if "$ref" in part else part for part in schema["allOf"]]
    properties = {name: value for part in parts for name, value in part["properties"].items()}
    return {"type": "object", "properties": properties, "additionalProperties": False}


def validator(description: dict[str, Any]) -> Callable[[Exchange], None]:
    """Returns a function that raises an error if an exchange is not as the description says."""
    from openapi_core import Config, OpenAPI
    from openapi_core.testing import MockRequest, MockResponse

    api = OpenAPI.from_dict(description, config=Config(spec_validator_cls=None))
    parameters = description["paths"]["/api/v1/stores/{storeId}/invoices"]["get"]["parameters"]

    def validate(exchange: Exchange) -> None:
        # A validator ignores a parameter that it does not know, as BTCPay would.
        assert exchange.query.keys() <= {it.get("name") for it in parameters}, exchange.query
        request = MockRequest(
            "http://btcpay.test",
            exchange.method.lower(),
            exchange.path,
            args=exchange.query,
            headers={key.title(): value for key, value in exchange.headers.items()},
            data=json.dumps(exchange.body).encode() if exchange.body else None,
        )
        api.validate_request(request)
        api.validate_response(request, MockResponse(json.dumps(exchange.reply).encode(), exchange.status))

    return validate
