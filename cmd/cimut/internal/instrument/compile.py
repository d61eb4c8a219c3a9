"""Compiles edited files without running them. Prints a letter each: y, n, or ? if the original fails too."""

import json
import sys
import warnings
from base64 import b64decode


def compiles(source: bytes) -> bool:
    try:
        compile(source, "<fault>", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def main() -> None:
    warnings.simplefilter("ignore")
    request = json.loads(sys.stdin.buffer.read().decode())
    sound: dict[str, bool] = {}
    for variant in request["variants"]:
        path = variant["path"]
        source = b64decode(request["sources"][path] or "")
        parts = []
        copied = 0
        for splice in sorted(
            variant["splices"] or [], key=lambda s: (s["start"], s["end"])
        ):
            parts += [source[copied : splice["start"]], b64decode(splice["text"] or "")]
            copied = splice["end"]
        if compiles(b"".join(parts) + source[copied:]):
            sys.stdout.write("y")
            continue
        if path not in sound:
            sound[path] = compiles(source)
        sys.stdout.write("n" if sound[path] else "?")


main()
