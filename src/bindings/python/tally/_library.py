"""Finds and loads libpapi."""

import ctypes
import os
import shutil
from pathlib import Path

SONAME = "libpapi.so.7.2"


class Error(Exception):
    """A call failed. The message has the cause, and code is PAPI's, such as -7 for PAPI_ENOEVNT."""

    def __init__(self, message: str, code: int) -> None:
        super().__init__(message)
        self.code = code


def find_library() -> str:
    """TALLY_LIBRARY; or beside the installed package; or beside the tally command; or by name."""
    if os.environ.get("TALLY_LIBRARY"):
        return os.environ["TALLY_LIBRARY"]
    # The package is installed in LIBDIR/tally/python.
    folders = list(Path(__file__).resolve().parents)[3:4]
    command = shutil.which("tally")
    if command:
        folders += [Path(command).resolve().parents[1] / name for name in ("lib", "lib64")]
    return next((str(each / SONAME) for each in folders if (each / SONAME).exists()), SONAME)


PATH = find_library()
try:
    # PyDLL keeps the interpreter's lock: no call blocks, and giving it up costs more than a region.
    library = ctypes.PyDLL(PATH, ctypes.RTLD_GLOBAL)
    library.tally_last_error.restype = ctypes.c_char_p
except (OSError, AttributeError) as cause:
    raise ImportError(f"cannot load Tally's library ({cause}); put the tally command on PATH, "
                      f"or set TALLY_LIBRARY to the path of {SONAME}") from cause


def check(status: int) -> None:
    if status < 0:
        raise Error(library.tally_last_error().decode(errors="replace"), status)


def to_bytes(text: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"a name must be a string, not {type(text).__name__}")
    if "\0" in text:
        raise ValueError("a name cannot hold a NUL character")
    return text.encode(errors="backslashreplace")
