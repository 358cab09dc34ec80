"""The program that a worker runs: read a call, answer it, and so on until the caller goes."""

import signal

if __name__ == "__main__":  # Before anything slow: Ctrl-C is for the caller to act on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)

import contextlib
import fcntl
import gc
import importlib.util
import os
import pickle
import resource
import sys
import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

MEMORY = 4 << 30  # Bytes of address space.


def _confine() -> None:
    """Have the system end this process on time, or when the caller dies, even inside FLINT."""
    fatal = (signal.SIGALRM, signal.SIGIO)
    for number in fatal:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, fatal)
    # Nothing is ever written to standard input, so SIGIO means that its far end has closed.
    fcntl.fcntl(0, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(0, fcntl.F_SETFL, os.O_ASYNC)
    with contextlib.suppress(ValueError):  # The caller's own limit is lower already.
        soft, _ = resource.getrlimit(resource.RLIMIT_AS)
        limit = MEMORY if soft == resource.RLIM_INFINITY else min(soft, MEMORY)
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _load_verify() -> None:
    """Import the caller's copy of the package, without putting its folder on the path."""
    package = os.path.dirname(os.path.dirname(__file__))
    spec = importlib.util.spec_from_file_location("verify", os.path.join(package, "__init__.py"))
    assert spec and spec.loader
    sys.modules["verify"] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)


@cache
def _find(task: str) -> Callable[..., Any]:
    module, name = task.split(":")
    function: Callable[..., Any] = getattr(importlib.import_module(module), name)
    gc.freeze()  # The collector need not visit the modules again.
    return function


def _answer(task: str, arguments: tuple[Any, ...], seconds: float) -> bytes:
    import flint

    from verify.errors import ClaimError, Rejected

    try:
        function = _find(task)
        flint.ctx.default()
        signal.setitimer(signal.ITIMER_REAL, seconds)
        return pickle.dumps((function(*arguments), None))
    except (ClaimError, Rejected) as error:
        return pickle.dumps((None, error))
    except MemoryError:
        return pickle.dumps((None, MemoryError()))
    except Exception:
        import traceback

        from verify.audit.pool import InternalError

        return pickle.dumps((None, InternalError(traceback.format_exc(limit=-12))))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def main() -> None:
    _confine()
    sys.setrecursionlimit(20_000)
    sys.set_int_max_str_digits(0)
    gc.set_threshold(50_000)
    warnings.simplefilter("ignore")
    _load_verify()
    with (
        contextlib.suppress(EOFError, BrokenPipeError),
        open(int(sys.argv[1]), "rb") as requests,
        open(int(sys.argv[2]), "wb") as answers,
    ):
        while True:
            answers.write(_answer(*pickle.load(requests)))
            answers.flush()


if __name__ == "__main__":
    main()
