"""Runs at the top of each probed file. Whatever goes wrong here, the file must still load."""

import posix  # Unlike os, it is not patched by green-thread libraries.
import struct
import sys
from collections.abc import Callable
from time import time
from typing import Any

# Generic annotations are quoted for Python 3.6.

ANCESTORS = 8


class Nothing:
    """Stands in for the context manager of a `with` that a fault removes."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, *error: object) -> None:
        pass

    async def __aenter__(self) -> None:
        pass

    async def __aexit__(self, *error: object) -> None:
        pass


def throw(*error: Any) -> None:
    """The raise statement as an expression."""
    if not error:
        raise  # noqa: PLE0704 - the caller is in the handler
    if len(error) == 1:
        raise error[0]
    raise error[0] from error[1]


def opened(path: bytes, flags: int, use: "Callable[[int], Any]") -> Any:
    descriptor = posix.open(path, flags)
    try:
        return use(descriptor)
    finally:
        posix.close(descriptor)


def read(path: bytes) -> bytes:
    return bytes(opened(path, posix.O_RDONLY, lambda fd: posix.read(fd, 4096)))


def attach(board: bytes, slots: int) -> "tuple[Any, int]":
    """Returns the guard, and the inode of the switch file if it is mapped."""
    switch: Any
    hits: Any
    try:
        import mmap

        switch, inode = opened(
            board + b"/switch",
            posix.O_RDONLY,
            lambda fd: (
                mmap.mmap(fd, slots, prot=mmap.PROT_READ),
                posix.fstat(fd).st_ino,
            ),
        )
        hits = opened(
            board + b"/hits.%d" % posix.geteuid(),
            posix.O_RDWR,
            lambda fd: mmap.mmap(fd, 8 * slots),
        )
    except (ImportError, OSError, ValueError):
        switch, hits, inode = bytes(slots), bytearray(8 * slots), 0
    seen = memoryview(hits).cast("Q")

    def guard(slot: int) -> Any:
        if not seen[slot]:
            # One store, so that a reader never sees half a time.
            seen[slot] = struct.unpack("Q", struct.pack("<d", time()))[0]
        return switch[slot]

    vars(guard).update(throw=throw, nothing=Nothing())
    return guard, inode


def lineage() -> bytes:
    """Names this process and its ancestors by pid and start time, which no later process shares."""
    chain: list[bytes] = []
    pid = b"%d" % posix.getpid()
    try:
        while pid != b"0" and len(chain) < ANCESTORS:
            fields = read(b"/proc/%s/stat" % pid).rpartition(b")")[2].split()
            chain.append(pid + b":" + fields[19])
            pid = fields[1]
    except (OSError, IndexError):
        pass
    return b" ".join(chain)


def load(
    module: "dict[str, Any]", board: bytes, slots: int, file: bytes, hit: "list[int]"
) -> None:
    # One mapping serves all files, as each costs a descriptor.
    attached = vars(sys).setdefault("_cimut_boards", {})
    guard, inode = attached.get((board, slots)) or attach(board, slots)
    if inode:
        attached[board, slots] = guard, inode
    module["__cimut__"] = guard
    for slot in hit:
        guard(slot)
    try:
        line = b"1 %s %s %d %s\n" % (
            read(b"/proc/sys/kernel/random/boot_id")[:8],
            file,
            inode,
            lineage(),
        )
        opened(
            board + b"/loads.%d" % posix.geteuid(),
            posix.O_WRONLY | posix.O_APPEND,
            lambda fd: posix.write(fd, line),
        )
    except OSError:
        pass
