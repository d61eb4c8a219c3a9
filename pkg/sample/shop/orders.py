"""The rules about orders that the API and the worker share."""

from __future__ import annotations

import logging
from typing import Any

import web

Order = dict[str, Any]

MAX_QUANTITY = 20
BULK_QUANTITY = 10
BULK_DISCOUNT_PERCENT = 10
FREE_SHIPPING_CENTS = 2000
SHIPPING_CENTS = 300

log = logging.getLogger("orders")


def check_quantity(quantity: object) -> int:
    if not isinstance(quantity, int):
        raise web.Refusal(400, "quantity must be a whole number")
    if quantity < 1 or quantity > MAX_QUANTITY:
        raise web.Refusal(400, f"quantity must be from 1 to {MAX_QUANTITY}")
    return quantity


def total_cents(price: int, quantity: int) -> int:
    total = price * quantity
    if quantity >= BULK_QUANTITY:
        total -= total * BULK_DISCOUNT_PERCENT // 100
    if total < FREE_SHIPPING_CENTS:
        total += SHIPPING_CENTS
    return total


def refund_cents(order: Order, days_since_delivery: int) -> int:
    if days_since_delivery > 30:
        return 0
    return max(int(order["total"]) - SHIPPING_CENTS, 0)


def change_stock(item: str, change: int) -> None:
    web.call("store", "POST", f"/stock/{item}", {"change": change})


def reset_store() -> None:
    """Start from a clean store, so that a restart undoes what an earlier process did to it."""
    try:
        web.call("store", "POST", "/reset")
    except (OSError, web.Refusal):
        log.info("the store is not up; it starts clean")
