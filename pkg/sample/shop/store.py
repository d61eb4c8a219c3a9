"""Keeps the stock and the orders, in memory."""

from __future__ import annotations

import itertools
import threading
from typing import Any

import web

PRICES = {"apple": 50, "bread": 250, "cheese": 700}
OPENING_STOCK = 100
MAX_ORDERS = 1000
WAIT_SECONDS = 30

changed = threading.Condition()
numbers = itertools.count(1)
stock = dict.fromkeys(PRICES, OPENING_STOCK)
orders: dict[str, dict[str, Any]] = {}


def describe(name: str) -> dict[str, Any]:
    if name not in PRICES:
        raise web.Refusal(404, "no such item")
    return {"name": name, "price": PRICES[name], "stock": stock[name]}


def find_order(name: str) -> dict[str, Any]:
    if name not in orders:
        raise web.Refusal(404, "no such order")
    return orders[name]


def first_queued() -> dict[str, Any] | None:
    for order in orders.values():
        if order["status"] == "queued":
            return dict(order)
    return None


def list_items(request: web.Request) -> web.Reply:
    return 200, [describe(name) for name in PRICES]


def show_item(request: web.Request) -> web.Reply:
    return 200, describe(request.name)


def change_stock(request: web.Request) -> web.Reply:
    with changed:
        remaining = describe(request.name)["stock"] + request.json()["change"]
        if remaining < 0:
            raise web.Refusal(409, "out of stock")
        stock[request.name] = remaining
    return 200, {"stock": remaining}


def add_order(request: web.Request) -> web.Reply:
    order = request.json()
    order["id"] = order["id"] or str(next(numbers))
    order["status"] = "queued"
    with changed:
        if order["id"] in orders:
            raise web.Refusal(409, "the order exists")
        if len(orders) >= MAX_ORDERS:
            del orders[next(iter(orders))]
        orders[order["id"]] = dict(order)
        changed.notify_all()
    return 201, order


def show_order(request: web.Request) -> web.Reply:
    with changed:
        if "wait" in request.query:
            changed.wait_for(lambda: find_order(request.name)["status"] != "queued", WAIT_SECONDS)
        return 200, dict(find_order(request.name))


def update_order(request: web.Request) -> web.Reply:
    with changed:
        find_order(request.name).update(request.json())
        changed.notify_all()
    return 200, {}


def delete_order(request: web.Request) -> web.Reply:
    with changed:
        find_order(request.name)
        del orders[request.name]
        changed.notify_all()
    return 200, {}


def next_order(request: web.Request) -> web.Reply:
    """The order stays queued, so a worker that dies while it waits here loses none."""
    with changed:
        return 200, changed.wait_for(first_queued, WAIT_SECONDS)


def reset(request: web.Request) -> web.Reply:
    with changed:
        orders.clear()
        stock.update(dict.fromkeys(PRICES, OPENING_STOCK))
        changed.notify_all()
    return 200, {"status": "reset"}


ROUTES: dict[str, web.Handler] = {
    "GET /items": list_items,
    "GET /items/*": show_item,
    "POST /stock/*": change_stock,
    "POST /orders": add_order,
    "GET /orders/*": show_order,
    "PATCH /orders/*": update_order,
    "DELETE /orders/*": delete_order,
    "GET /queue": next_order,
    "POST /reset": reset,
}

if __name__ == "__main__":
    web.start_logging()
    web.serve("store", ROUTES)
