"""The processes behind an isolated target.

A supervisor forks the worker, so that a restart after a crash costs no imports. It runs no target code and only ever
waits on the harness's socket, so when the harness dies, even by SIGKILL, it kills the worker and leaves.
"""

import contextlib
import faulthandler
import os
import signal
import socket
import sys
import traceback
import warnings
from multiprocessing.connection import Connection
from typing import NoReturn

from msgspec import msgpack

from kernelproof.core import linux
from kernelproof.targets.process.host import Host, Request
from kernelproof.targets.process.memory import SharedMemory
from kernelproof.targets.process.waiting import Listener


def _work(channel: Connection, memory: SharedMemory) -> NoReturn:
    code = 1
    try:
        linux.become_expendable()
        faulthandler.enable(all_threads=False)
        host, decoder = Host(memory), msgpack.Decoder(Request)
        listener = Listener(channel)
        while listener.ready():
            channel.send_bytes(msgpack.encode(host.answer(decoder.decode(channel.recv_bytes()))))
    except SystemExit as request:
        code = request.code if isinstance(request.code, int) else int(request.code is not None)
        print(f"sys.exit({request.code!r})", file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(code)


def supervise(control: socket.socket, memory: SharedMemory) -> None:
    while descriptors := socket.recv_fds(control, 1, 1)[1]:
        with warnings.catch_warnings(action="ignore"):  # about BLAS's idle threads, which survive a fork
            worker = os.fork()
        if worker == 0:
            os.setpgid(0, 0)
            control.close()
            _work(Connection(descriptors[0]), memory)
        os.setpgid(worker, worker)
        os.close(descriptors[0])
        try:
            control.send(str(worker).encode())
            control.recv(1)
        finally:
            os.killpg(worker, signal.SIGKILL)  # with anything that the kernel started
        control.send(str(os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])).encode())


if __name__ == "__main__":
    with contextlib.suppress(ConnectionError):
        supervise(socket.socket(fileno=int(sys.argv[1])), SharedMemory(int(sys.argv[2])))
