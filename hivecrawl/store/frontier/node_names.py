"""A node is named after its machine and process."""

import os
import socket
from uuid import uuid4


def new_node_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}:{uuid4().hex[:6]}"


def has_died_here(name: str) -> bool:
    """Whether the node ran on this machine and its process is gone."""
    machine, process, _ = name.rsplit(":", 2)
    try:
        if machine == socket.gethostname():
            os.kill(int(process), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False
