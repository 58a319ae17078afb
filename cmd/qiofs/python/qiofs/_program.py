"""Finding the program, and running it so that no child outlives a call."""

from __future__ import annotations

import contextlib
import functools
import io
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from typing import IO, TypeVar, cast

from ._errors import Message, exception_for, warn

T = TypeVar("T")


class CutShort(Exception):
    """The program closed a pipe early. Its own error says why."""


def _places() -> Iterator[str | None]:
    """The wheel's program comes first, since its environment may not be on PATH."""
    import importlib.metadata  # slow to import, and needed once

    home = os.path.dirname(os.path.dirname(__file__))
    yield os.path.join(home, "bin", "qiofs")  # after pip install --target
    for wheel in importlib.metadata.distributions(name="qiofs", path=[home]):
        yield from (str(file.locate()) for file in wheel.files or () if file.name == "qiofs")
    yield shutil.which("qiofs")


@functools.cache
def _program() -> str:
    for place in _places():
        if place and os.path.isfile(place):
            return os.path.abspath(place)
    raise FileNotFoundError("the program qiofs is neither beside this package nor on PATH")


def run(words: Sequence[str], use: Callable[[io.FileIO], T], *, feeds: bool = False, to_the_end: bool = True) -> T:
    """Run a command, and return what ``use`` makes of its output, if it succeeds.

    If ``feeds`` is true, ``use`` gets the command's input instead. If ``to_the_end``
    is false, the command is stopped as soon as ``use`` has what it wants.
    """
    # A file never fills up as a pipe would, so the child cannot stall on its notes.
    with tempfile.TemporaryFile() as messages:
        child = subprocess.Popen(
            [_program(), *words],
            bufsize=0,
            stdin=subprocess.PIPE if feeds else subprocess.DEVNULL,
            stdout=subprocess.DEVNULL if feeds else subprocess.PIPE,
            stderr=messages,
            env={**os.environ, "QIOFS_MESSAGES": "json"},
        )
        pipe = cast(io.FileIO, child.stdin or child.stdout)
        results: list[T] = []
        try:
            with contextlib.suppress(CutShort, BrokenPipeError):
                results.append(use(pipe))
            if results and not to_the_end:
                return results[0]
            pipe.close()
            child.wait()
        finally:
            # After Ctrl-C, the signal lets the child remove what it has half written.
            child.terminate()
            pipe.close()
            child.wait()
        _pass_on(messages, child.returncode)
    if not results:
        raise OSError(f"qiofs {words[0]} ended early, and gave no reason")
    return results[0]


def _pass_on(messages: IO[bytes], status: int) -> None:
    """Warn of the program's notes. If it failed they tell why, so they go into the exception."""
    messages.seek(0)
    lines = [_parse(line) for line in messages]
    if status != 0:
        unexplained: Message = {"text": f"qiofs ended with the status {status}", "class": "system"}
        failure = next((line for line in lines if "class" in line), unexplained)
        raise exception_for(failure, [line["text"] for line in lines if line is not failure])
    for note in lines:
        warn(note["text"])


def _parse(line: bytes) -> Message:
    try:
        message: Message = json.loads(line)
    except ValueError:  # the Go runtime's own words, as when memory runs out
        return {"text": line.decode(errors="replace").rstrip()}
    return message


def output(words: Sequence[str]) -> bytes:
    """Run a command, and return all that it prints."""
    return run(words, io.FileIO.readall)
