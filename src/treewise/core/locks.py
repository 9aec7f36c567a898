"""Keeping two runs from writing the same thing."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from treewise.core.errors import TreewiseError
from treewise.core.files import short_name


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold the right to write `path`, or refuse at once if another run holds it.

    The lock is the system's, on a hidden file beside `path`, so it ends with its process. Without
    flock, filelock takes the file itself for the lock, and one host cannot tell whether another's
    run is alive. Where locking fails altogether, the block runs without a lock.
    """
    from filelock import FileLock, Timeout

    real = path.parent.resolve() / path.name
    lock = FileLock(real.with_name(f".{short_name(real.name)}.lock"))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        hint = f"wait for it or choose another --output; if it was killed, delete {lock.lock_file}"
        raise TreewiseError(f"{path}: another run is writing it\nhint: {hint}") from None
    except (NotImplementedError, OSError):
        pass
    try:
        yield
    finally:
        with suppress(OSError):  # Windows refuses while it is open; there, releasing removes it
            Path(lock.lock_file).unlink()
        lock.release()
