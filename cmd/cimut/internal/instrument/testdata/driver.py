"""Runs variants of the subject and reports what each did, and which slots it hit."""

import inspect
import json
import os
import signal
import sys
import warnings
from base64 import b64decode
from typing import Any

log: list[str] = []
tripped: list[bool] = []
turns: list[bool] = []


class Endless(BaseException):
    pass


class Managed:
    def __init__(self, name: object) -> None:
        self.name = name

    def __enter__(self) -> object:
        return trace("enter", self.name)

    def __exit__(self, *error: object) -> None:
        trace("exit", self.name)

    async def __aenter__(self) -> None:
        self.__enter__()

    async def __aexit__(self, *error: object) -> None:
        self.__exit__()


def show(value: object) -> str:
    if isinstance(value, (tuple, list)):
        return repr([show(item) for item in value])
    return repr(value) if isinstance(value, (int, str, dict)) else type(value).__name__


def trace(*values: Any, **named: Any) -> Any:
    log.append(show([values, list(named.items())]))
    return values[0] if values else None


def more() -> bool:
    turns.append(True)
    return len(turns) < 4


async def later(value: object) -> object:
    return trace("later", value)


def advance(running: Any) -> object:
    return running.send(None)


def attempt(function: Any, argument: int) -> None:
    turns.clear()
    try:
        result = function(argument)
        while inspect.isgenerator(result) or inspect.iscoroutine(result):
            trace("yielded", advance(result))
        trace("returned", result)
    except StopIteration as stop:
        trace("stopped", stop.value)
    except Exception as error:  # noqa: BLE001
        trace("raised", error, error.__cause__, error.__context__)


def load(source: str) -> dict[str, Any]:
    module: dict[str, Any] = {
        "t": trace,
        "more": more,
        "later": later,
        "managed": Managed,
        "line": lambda: trace(sys._getframe(1).f_lineno),
        "trip": lambda: tripped.append(True),
    }
    try:
        exec(compile(b64decode(source), "subject", "exec"), module)  # noqa: S102
    except SyntaxError:
        module["broken"] = "syntax"
    except Exception as error:  # noqa: BLE001
        module["broken"] = type(error).__name__
    return module


def exercise(module: dict[str, Any]) -> str:
    if "broken" in module:
        return str(module["broken"])
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.5)
    try:
        trace(module["__doc__"], module["branches"].__doc__)
        for name in (
            "branches",
            "handlers",
            "generate",
            "single",
            "waits",
            "closure",
            "method",
        ):
            for argument in 0, 1, 3:
                attempt(module[name], argument)
    except Endless:
        return "endless"
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return "\n".join(log)


def stop(*_: object) -> None:
    raise Endless


def main() -> None:
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGVTALRM, stop)
    request = json.load(sys.stdin)
    slots = request["Slots"]
    switch, hits = (
        os.open(os.path.join(request["Board"], name), os.O_RDWR | os.O_CREAT)
        for name in ("switch", f"hits.{os.geteuid()}")
    )
    outcomes = []
    module: dict[str, Any] = {}
    loading: list[str] = []
    for run in request["Runs"]:
        os.pwrite(switch, bytes(slots), 0)
        os.pwrite(hits, bytes(8 * slots), 0)
        log.clear()
        tripped.clear()
        # A run without a source flips a switch in the module that is already loaded.
        if run["Source"]:
            module = load(run["Source"])
            loading = log[:]
        else:
            os.pwrite(switch, b"\1", run["Slot"])
            log.extend(loading)
        behaviour = exercise(module)
        times = memoryview(os.pread(hits, 8 * slots, 0)).cast("Q")
        hit = [slot for slot in range(slots) if times[slot]]
        outcomes.append({"Behaviour": behaviour, "Tripped": bool(tripped), "Hits": hit})
    json.dump(outcomes, sys.stdout)


main()
