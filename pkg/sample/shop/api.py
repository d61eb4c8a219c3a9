"""The shop's public API."""

from __future__ import annotations

import logging
import time

import orders
import web

MAX_DELAY_MS = 60000

log = logging.getLogger("api")


def list_items(request: web.Request) -> web.Reply:
    items = web.call("store", "GET", "/items")
    available = [item for item in items if item["stock"] > 0]
    available.sort(key=lambda item: item["name"])
    return 200, {"items": available}


def show_item(request: web.Request) -> web.Reply:
    return 200, web.call("store", "GET", f"/items/{request.name}")


def place_order(request: web.Request) -> web.Reply:
    wanted = request.json()
    quantity = orders.check_quantity(wanted.get("quantity", 1))
    name = str(wanted.get("item", ""))
    if not name.isalpha():
        raise web.Refusal(400, "item must be a name")
    item = web.call("store", "GET", f"/items/{name}")
    if item["stock"] < quantity:
        raise web.Refusal(409, f"only {item['stock']} left")
    total = orders.total_cents(item["price"], quantity)
    draft = {"id": request.name, "item": name, "quantity": quantity, "total": total}
    order = web.call("store", "POST", "/orders", draft)
    log.info("order %s placed", order["id"])
    return 201, order


def show_order(request: web.Request) -> web.Reply:
    path = f"/orders/{request.name}"
    if "wait" in request.query:
        path += "?wait"
    return 200, web.call("store", "GET", path)


def cancel_order(request: web.Request) -> web.Reply:
    order = web.call("store", "GET", f"/orders/{request.name}?wait")
    web.call("store", "DELETE", f"/orders/{request.name}")
    if order["status"] == "fulfilled":
        orders.change_stock(order["item"], order["quantity"])
    log.info("order %s cancelled", order["id"])
    return 200, {"id": order["id"], "status": "cancelled"}


def quote_refund(request: web.Request) -> web.Reply:
    order = web.call("store", "GET", f"/orders/{request.name}")
    if order["status"] != "fulfilled":
        raise web.Refusal(409, "only a fulfilled order can be refunded")
    return 200, {"refund": orders.refund_cents(order, number(request, "days"))}


def reset(request: web.Request) -> web.Reply:
    return 200, web.call("store", "POST", "/reset")


def slow(request: web.Request) -> web.Reply:
    delay = min(number(request, "ms"), MAX_DELAY_MS)
    time.sleep(delay / 1000)
    return 200, {"slept_ms": delay}


def number(request: web.Request, name: str) -> int:
    text = request.query.get(name, "0")
    if not text.isdecimal():
        raise web.Refusal(400, f"{name} must be a whole number")
    return int(text)


ROUTES: dict[str, web.Handler] = {
    "GET /items": list_items,
    "GET /items/*": show_item,
    "POST /orders": place_order,
    "PUT /orders/*": place_order,
    "GET /orders/*": show_order,
    "DELETE /orders/*": cancel_order,
    "GET /refunds/*": quote_refund,
    "POST /reset": reset,
    "GET /slow": slow,
}

if __name__ == "__main__":
    web.start_logging()
    orders.reset_store()
    web.serve("api", ROUTES)
