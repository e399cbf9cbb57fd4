"""Python imports this before the solution. It must run on old versions too."""

import contextlib
import faulthandler
import gc
import io
import os
import signal
import sys


def _flush(number: int, frame: object) -> None:
    writers = (io.TextIOWrapper, io.BufferedWriter)
    for each in (sys.stdout, *(each for each in gc.get_objects() if isinstance(each, writers))):
        with contextlib.suppress(Exception):
            each.flush()


def _answer(wakeups: int) -> None:
    """As `faulthandler` would, whose lines PyPy only guesses."""
    while True:
        if os.read(wakeups, 1)[0] != signal.SIGWINCH:
            continue
        text = "Stack (most recent call first):\n"
        for top in sys._current_frames().values():  # noqa: SLF001 (it is documented)
            if top.f_code.co_filename not in (__file__, threading.__file__):
                for frame, line in itertools.islice(traceback.walk_stack(top), 100):
                    code = frame.f_code
                    text += f'  File "{code.co_filename}", line {line} in {code.co_name}\n'
                break
        os.write(_errors, text.encode("ascii", "backslashreplace"))


_errors = os.dup(2)
if sys.implementation.name == "pypy":
    import itertools
    import threading
    import traceback

    _wakeups, _waker = os.pipe()
    os.set_blocking(_waker, False)
    signal.set_wakeup_fd(_waker)
    signal.signal(signal.SIGWINCH, lambda number, frame: None)
    signal.siginterrupt(signal.SIGWINCH, False)
    threading.Thread(target=_answer, args=(_wakeups,), daemon=True).start()
else:
    faulthandler.enable(_errors, all_threads=False)
    faulthandler.register(signal.SIGWINCH, _errors, all_threads=False)
signal.signal(signal.SIGURG, _flush)
