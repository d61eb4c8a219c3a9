"""Fulfils the orders that wait in the store's queue."""

from __future__ import annotations

import logging
import threading
import time

import orders
import web

RETRY_SECONDS = 0.02

log = logging.getLogger("worker")


def set_status(order: orders.Order, status: str) -> None:
    web.call("store", "PATCH", f"/orders/{order['id']}", {"status": status})


def fulfil(order: orders.Order) -> None:
    try:
        orders.change_stock(order["item"], -order["quantity"])
    except web.Refusal as refusal:
        log.warning("order %s rejected: %s", order["id"], refusal)
        set_status(order, "rejected")
        return
    set_status(order, "fulfilled")
    log.info("order %s fulfilled", order["id"])


def work() -> None:
    while True:
        try:
            order = web.call("store", "GET", "/queue")
            if order is not None:
                fulfil(order)
        except OSError:
            time.sleep(RETRY_SECONDS)  # the store is restarting
        except web.Refusal:
            log.exception("the store refused")
            time.sleep(10 * RETRY_SECONDS)


if __name__ == "__main__":
    web.start_logging()
    orders.reset_store()
    threading.Thread(target=web.serve, args=("worker", {}), daemon=True).start()
    work()
