"""Everything that needs Linux. Nothing is looked up until it is called, so the rest of the package imports anywhere."""

import ctypes
import mmap
import os
import re
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

_PUNCH_HOLE = 3  # FALLOC_FL_KEEP_SIZE | FALLOC_FL_PUNCH_HOLE
_TRIM_THRESHOLD, _MMAP_MAX = -1, -4


@cache
def libc() -> ctypes.CDLL:
    library = ctypes.CDLL(None, use_errno=True)
    library.mprotect.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int
    library.fallocate.argtypes = ctypes.c_int, ctypes.c_int, ctypes.c_int64, ctypes.c_int64
    return library


def nameless_file() -> int:
    """In memory. It goes when its last holder does, however that ends."""
    return os.memfd_create("kernelproof")


def nameless_log() -> BinaryIO:
    import fcntl

    descriptor = nameless_file()
    fcntl.fcntl(descriptor, fcntl.F_SETFL, os.O_APPEND)
    return open(descriptor, "r+b", buffering=0)


def lock(descriptor: int) -> None:
    """Raises BlockingIOError if another process has the lock."""
    import fcntl

    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


def protect(address: int, size: int, accessible: bool) -> None:
    if libc().mprotect(address, size, mmap.PROT_READ | mmap.PROT_WRITE if accessible else 0):
        raise OSError(ctypes.get_errno(), "mprotect")


def punch_hole(descriptor: int, start: int, size: int) -> None:
    libc().fallocate(descriptor, _PUNCH_HOLE, start, size)


def was_touched(descriptor: int, start: int, size: int) -> bool:
    """Even a read fills a hole in a nameless file."""
    with suppress(OSError):  # only holes follow
        return os.lseek(descriptor, start, os.SEEK_DATA) < start + size
    return False


def drop_pages(mapping: mmap.mmap) -> None:
    mapping.madvise(mmap.MADV_DONTNEED)


def keep_freed_memory() -> None:
    """glibc would hand each large array back to the system, and fault its pages in again for the next case."""
    mallopt = getattr(libc(), "mallopt", lambda *_: None)
    mallopt(_MMAP_MAX, 0)
    mallopt(_TRIM_THRESHOLD, 1 << 30)


@contextmanager
def exits_replaced(code: Callable[[], int]) -> Iterator[None]:
    """If C's `exit` or Python's `os._exit` is called meanwhile, the process ends with this code in its place."""
    real_exit = os._exit

    def leave(_: object) -> None:
        if os._exit is not real_exit:
            real_exit(code())

    owner = ctypes.byref(ctypes.c_char())
    handler = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(leave)
    libc()["__cxa_atexit"](handler, None, owner)
    setattr(os, "_exit", lambda _: real_exit(code()))  # noqa: B010
    try:
        yield
    finally:
        setattr(os, "_exit", real_exit)  # noqa: B010
        libc()["__cxa_finalize"](owner)  # which calls the handler, and forgets it


def without_spaces(folder: Path) -> str:
    """A name for it that holds while this process lives."""
    return f"/proc/{os.getpid()}/fd/{os.open(folder, os.O_PATH)}" if re.search(r"\s", str(folder)) else str(folder)


def machine_memory() -> int:
    return os.sysconf("SC_PHYS_PAGES") * mmap.PAGESIZE


def private_memory(process: int) -> int | None:
    """In bytes; None once it has died."""
    size, resident, shared = map(int, Path(f"/proc/{process}/statm").read_text().split()[:3])
    return (resident - shared) * mmap.PAGESIZE if size else None


def children() -> set[int]:
    """Those that this thread started, and has not waited for."""
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)  # far quicker, and most often there are none
        return {*map(int, Path("/proc/thread-self/children").read_bytes().split())}
    except OSError:
        return set()


def is_alive(process: int) -> bool:
    with suppress(OSError):
        return private_memory(process) is not None
    return False


def cores() -> int:
    return len(os.sched_getaffinity(0))


def runnable_threads() -> int:
    return int(Path("/proc/loadavg").read_text().split()[3].partition("/")[0])


def loaded_libraries() -> set[str]:
    maps = Path("/proc/self/maps").read_text(errors="replace")
    return {*re.findall(r" (/.*\.so[.\d]*)$", maps, re.MULTILINE)}


def code_size_gauge() -> Callable[[], int]:
    """It gives the pages of this process that are not data, which a new library adds to, in a microsecond or two."""
    file = open("/proc/self/statm", "rb", buffering=0)  # noqa: SIM115
    weakref.finalize(gauge := lambda: _not_data(os.pread(file.fileno(), 128, 0).split()), file.close)
    return gauge


def _not_data(pages: list[bytes]) -> int:
    return int(pages[0]) - int(pages[5])


def processor() -> str:
    text = Path("/proc/cpuinfo").read_text(errors="replace")
    names = re.findall(r"^(?:model name|CPU implementer|CPU part|cpu|uarch)\s*: (.*)", text, re.MULTILINE)
    return " ".join([os.uname().machine, *sorted({*names})])


def become_expendable() -> None:
    """This process leaves no core file, and is the first to go if memory runs out."""
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
