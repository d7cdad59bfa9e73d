"""A worker process: it holds one model, and answers the server's calls until its input ends."""

import logging
import os
import pickle
import signal
import struct
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, BinaryIO

from rasa_toplex.errors import ToplexError
from rasa_toplex.server.wire import LENGTH, LOG_LINE, frame
from rasa_toplex.web.errors import HttpError, internal_error

# A call with no lane, or in the short one, runs in the thread that reads the calls.
_THREADS = {"long": 1, "lexicon": 4, "refresh": 4}
# A parse needs the GIL several times, and waits this long for each while a write is indexed.
_SWITCH_SECONDS = 0.001


class Replies(logging.Handler):
    """Sends outcomes to the server, and log lines too, so that it can fold the workers' repeats."""

    def __init__(self, output: BinaryIO) -> None:
        super().__init__()
        self._output = output
        self._sending = threading.Lock()

    def send(self, number: int, outcome: object) -> None:
        data = frame(number, outcome)
        with self._sending, suppress(OSError):  # the server has gone, and the input ends next
            self._output.write(data)
            self._output.flush()

    def emit(self, record: logging.LogRecord) -> None:
        self.send(LOG_LINE, (record.levelno, self.format(record)))


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches us too, but the server decides
    sys.setswitchinterval(_SWITCH_SECONDS)
    replies = Replies(os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)  # whatever a library prints must not land among the frames
    logging.basicConfig(format="%(message)s", handlers=[replies])
    logging.getLogger("rasa_toplex").setLevel(logging.INFO)

    from rasa_toplex.server.served import ServedModel

    answer_calls(ServedModel(), sys.stdin.buffer, replies)
    os._exit(0)  # without waiting for a thread that a frozen store holds


def answer_calls(served: Any, calls: BinaryIO, replies: Replies) -> None:
    lanes = {name: ThreadPoolExecutor(count, name) for name, count in _THREADS.items()}

    def answer(number: int, method: str, arguments: tuple[Any, ...]) -> None:
        try:
            outcome = getattr(served, method)(*arguments)
        except (HttpError, ToplexError) as fault:
            outcome = fault
        except Exception as fault:
            outcome = internal_error(fault)
        replies.send(number, outcome)

    while call := _read_call(calls):
        lane, *work = call
        if lane in lanes:
            lanes[lane].submit(answer, *work)
        else:
            answer(*work)
    served.close()


def _read_call(calls: BinaryIO) -> tuple[Any, ...] | None:
    try:
        (size,) = LENGTH.unpack(calls.read(LENGTH.size))
        return pickle.loads(calls.read(size))
    except (struct.error, EOFError, pickle.UnpicklingError):  # the input has ended
        return None
