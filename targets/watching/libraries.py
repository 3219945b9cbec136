"""What Triton, PyTorch and oneDNN chose to run."""

import inspect
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from kernelproof.targets.watching.trace import DEVICE_KERNELS, KERNEL, LAUNCHED, PATH, Trace

PROFILER_SECONDS = {"CPU": 0.002, "CUDA": 0.02}
LOGGING = {"ONEDNN_VERBOSE": "1", "KERNELPROOF_LOG_PATHS": "1"}
_LOGGED = re.compile(r"^(?:onednn_verbose,.*?exec,\w+,(\w+,[^,]+),|kernelproof path: (.+))", re.MULTILINE)
_TRITON_KERNELS = {"triton.runtime.jit": "JITFunction", "triton.runtime.interpreter": "InterpretedFunction"}


def add_logged_paths(trace: Trace, log: str) -> None:
    for implementation, own in _LOGGED.findall(log):
        trace.hits[PATH + (implementation or own)] = 1
        trace.signals.append("oneDNN's log" if implementation else "the paths that it logs")


class Libraries:
    """With `profiles_cpu`, the names of PyTorch's operators stand in for those of a GPU's kernels."""

    def __init__(self, profiles_cpu: bool) -> None:
        self._profiles_cpu = profiles_cpu
        self._news = Trace()
        self._unwatched = dict(_TRITON_KERNELS)

    @contextmanager
    def around_call(self) -> Iterator[None]:
        for module in self._unwatched.keys() & sys.modules.keys():
            kind = getattr(sys.modules[module], self._unwatched.pop(module))
            kind.run = self._noting_launches(kind.run)
        torch = sys.modules.get("torch")
        if not torch or not (torch.cuda.is_available() or self._profiles_cpu):
            yield
            return
        device = "CUDA" if torch.cuda.is_available() else "CPU"
        activities = [getattr(torch.profiler.ProfilerActivity, device)]
        with warnings.catch_warnings(action="ignore"), torch.profiler.profile(activities=activities) as profiler:
            yield
        for event in profiler.profiler.kineto_results.events():  # `profiler.events()` takes seconds to build a tree
            if event.device_type().name == device and not event.name().startswith(("Memcpy", "Memset")):
                self._news.hits[PATH + event.name()] = 1
        self._news.seconds += PROFILER_SECONDS[device]
        self._news.signals.append("PyTorch's profiler")

    def _noting_launches(self, run: Callable[..., Any]) -> Callable[..., Any]:
        """An autotuner launches each of its configurations this way too."""

        @wraps(run)
        def noted(kernel: Any, *arguments: Any, **keywords: Any) -> Any:
            parameters = inspect.signature(kernel.fn).parameters
            given = dict(zip(parameters, arguments, strict=False)) | keywords
            fixed = {name: given.get(name) for name, each in parameters.items() if "constexpr" in str(each.annotation)}
            settings = {name: value for name, value in fixed.items() if isinstance(value, int | str)}
            LAUNCHED.add(kernel.fn.__name__)
            self._news.hits[f"{PATH}{kernel.fn.__name__} {settings}"] = 1
            self._news.constants += [value for value in settings.values() if type(value) is int]
            self._news.signals.append("Triton's launches")
            return run(kernel, *arguments, **keywords)

        return noted

    def add_to(self, trace: Trace) -> None:
        news, self._news = self._news, Trace()
        trace.hits |= news.hits | {KERNEL + name: 1 for name in LAUNCHED}
        trace.known |= {KERNEL + name: [] for name in DEVICE_KERNELS}
        trace.constants += news.constants
        trace.signals += news.signals
        trace.seconds += news.seconds
        LAUNCHED.clear()
        DEVICE_KERNELS.clear()
