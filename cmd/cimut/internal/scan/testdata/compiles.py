"""Reads [{path, id, start, end, text}] and prints each mutant that CPython refuses, or that changes nothing.

To save time it compiles only the outermost function around an edit, or else the top-level statement.
"""

import ast
import base64
import itertools
import json
import sys
import tokenize
import warnings
from collections.abc import Iterator


def units(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        if isinstance(node, ast.ClassDef):
            yield from (n for n in units(node.body) if isinstance(n, (ast.FunctionDef, ast.AsyncFunctionDef)))
        yield node


def build(code: bytes, encoding: str) -> str:
    text = code.decode(encoding)
    tree = ast.parse("if 1:\n" + text if text[0] in " \t" else text)
    compile(tree, "mutant", "exec", dont_inherit=True)
    return ast.dump(tree)


def main() -> None:
    warnings.simplefilter("ignore")
    for path, mutants in itertools.groupby(json.load(sys.stdin), lambda m: m["path"]):
        with open(path, "rb") as file:
            source = file.read()
        lines = source.splitlines(keepends=True)
        encoding = tokenize.detect_encoding(iter(lines).__next__)[0]
        starts = [0, *itertools.accumulate(map(len, lines))]
        spans = [(starts[n.lineno - 1], starts[n.end_lineno or n.lineno]) for n in units(ast.parse(source).body)]
        originals: dict[tuple[int, int], str] = {}
        for m in mutants:
            start, end = span = next((s for s in spans if s[0] <= m["start"] and m["end"] <= s[1]), (0, len(source)))
            if span not in originals:
                originals[span] = build(source[start:end], encoding)
            try:
                mutated = source[start : m["start"]] + base64.b64decode(m["text"] or "") + source[m["end"] : end]
                if build(mutated, encoding) == originals[span]:
                    print(path, m["id"], "changes nothing")
            except SyntaxError as error:
                print(path, m["id"], error)


main()
