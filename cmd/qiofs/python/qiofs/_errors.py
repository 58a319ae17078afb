"""What the program's errors and notes become in Python."""

from __future__ import annotations

import inspect
import re
import warnings
from collections.abc import Sequence
from typing import TypedDict


class DamagedError(OSError):
    """Stored data is wrong or missing: a checksum fails, say, or the file is cut short."""

    __module__ = "qiofs"


class QiofsWarning(UserWarning):
    """Something that the user should know, though it is no error."""

    __module__ = "qiofs"


# A line of the program's standard error. One with no class is a note.
Message = TypedDict("Message", {"text": str, "class": str, "errno": int}, total=False)

_EXCEPTIONS: dict[str, type[Exception]] = {
    "damaged": DamagedError,
    "absent": IndexError,
    "invalid": ValueError,
}


# The program's words for things that a caller in Python never sees.
_SHELL_TALK = re.compile(
    r"^standard input: (it is an \.npy file, but: invalid \.npy file: )?|; see `qiofs \w+ --help`$"
)


def exception_for(failure: Message, notes: Sequence[str]) -> Exception:
    text = "\n".join([_SHELL_TALK.sub("", failure["text"]), *notes])
    if "errno" in failure:
        # OSError picks its own subclass, such as FileNotFoundError.
        return OSError(failure["errno"], text)
    return _EXCEPTIONS.get(failure["class"], OSError)(text)


def warn(text: str) -> None:
    """Warn at the line of the user's code that called this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(text, QiofsWarning, stacklevel=level)
