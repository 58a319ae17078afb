"""What the program's errors and notes become in Python."""

from __future__ import annotations

import inspect
import warnings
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


def exception_for(message: Message) -> Exception:
    if "errno" in message:
        # OSError picks its own subclass, such as FileNotFoundError.
        return OSError(message["errno"], message["text"])
    return _EXCEPTIONS.get(message["class"], OSError)(message["text"])


def warn(text: str) -> None:
    """Warn at the line of the user's code that called this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(text, QiofsWarning, stacklevel=level)
