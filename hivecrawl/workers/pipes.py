"""Child processes of this package, and the messages that they send back."""

import os
import pickle
import struct
import subprocess
import sys
from typing import Any, NamedTuple

LENGTH = struct.Struct("!Q")


class Bug(NamedTuple):
    error: str
    traceback: str


def frame(message: Any) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(data)) + data


def start_child(module: str, *arguments: str, **options: Any) -> subprocess.Popen[bytes]:
    """Runs `main` of a module. Unlike multiprocessing, it never imports the caller's script."""
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {module} import main; main()", *arguments],
        env=_child_environment(),
        # Ctrl-C is for the parent, which then ends its child. Each system heeds one of these.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        **options,
    )


def _child_environment() -> dict[str, str]:
    # The child must find what we found, which on Scrapyd is inside an egg.
    path = os.pathsep.join(entry or "." for entry in sys.path)
    return {**os.environ, "PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"}
