"""Being told to stop, or losing the terminal, would by default end the process before it tidies up."""

import signal
import sys


def exit_on_signals() -> None:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # As a request to stop, since the web server answers that one itself. nohup has it ignored.
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
