"""The `ackermann` command. A subcommand's module is imported only when it runs."""

import gc
import importlib
import os
import signal
import sys
from collections.abc import Sequence

from ..core import AckermannError
from .arguments import parse


def main(words: Sequence[str] | None = None) -> int:
    """Run a command line. Bad input gets one line and the exit code 1; a bug gets a traceback."""
    arguments = parse(sys.argv[1:] if words is None else words)
    if words is None:
        # An ASCII terminal has no ° or ².
        sys.stdout.reconfigure(errors='replace')  # type: ignore[union-attr]
        # Exiting by an exception lets half-written outputs be removed.
        signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
        # A bag's messages pass by in their millions, and none of them forms a cycle.
        gc.set_threshold(50_000)
        # The matrices here are small, and threads only slow them down.
        os.environ.setdefault('OPENBLAS_NUM_THREADS', '1')
    try:
        importlib.import_module(f'.{arguments.command}', __package__).run(arguments)
    except AckermannError as error:
        message = str(error)
    except OSError as error:
        message = f'{error.filename or "input or output"}: {error.strerror or error}'
    except ModuleNotFoundError as error:
        if (error.name or '').partition('.')[0] not in ('rosbags', 'lz4', 'backports'):
            raise
        message = (
            'bags need a package that apt lacks: '
            "pip install --user --break-system-packages 'rosbags>=0.11.7,<0.12'"
        )
    except KeyboardInterrupt:
        return 130
    else:
        return 0
    print(f'ackermann {arguments.command}: error: {message}', file=sys.stderr)
    return 1
