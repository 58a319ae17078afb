"""Load and save lattice QCD data files.

Every function runs the program ``qiofs`` as a child, so this package knows no
file format, and a failure in one file cannot bring the interpreter down.
"""

from ._commands import convert, stats, verify
from ._errors import DamagedError, QiofsWarning
from ._file import File, Record, open
from ._load import load, load_propagator
from ._save import save

__all__ = [
    "DamagedError",
    "File",
    "QiofsWarning",
    "Record",
    "convert",
    "load",
    "load_propagator",
    "open",
    "save",
    "stats",
    "verify",
]
