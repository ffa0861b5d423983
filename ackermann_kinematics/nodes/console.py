"""Keeps a terminal or pipe that takes no output from stalling the node that logs to it."""

import atexit
import os
import threading
from contextlib import suppress

_LAST_WORDS = 1.0
"""Seconds that an ending process waits for its output to be taken."""


def never_block() -> None:
    """Pass standard output and error through pipes that drop what does not fit.

    ROS logs from C with the interpreter locked, so logging on another thread would not do.
    """
    for stream in (1, 2):
        original, (ours, theirs) = os.dup(stream), os.pipe()
        os.set_blocking(theirs, False)
        os.dup2(theirs, stream)
        os.close(theirs)
        thread = threading.Thread(target=_forward, args=(ours, original), daemon=True)
        thread.start()
        atexit.register(_finish, stream, thread)


def _forward(source: int, target: int) -> None:
    while data := os.read(source, 4096):
        with suppress(OSError):
            while data:
                data = data[os.write(target, data) :]


def _finish(stream: int, thread: threading.Thread) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    thread.join(_LAST_WORDS)
