"""The flags of a run, which the command and pytest share. Each one's name is a field of `Settings`."""

from typing import Any

from kernelproof.core.errors import require


def pairs(items: list[str]) -> dict[str, str]:
    for item in items:
        require("=" in item, f"expected KEY=VALUE, got {item!r}")
    return dict(item.split("=", 1) for item in items)


def _flag(name: str, metavar: str, help: str, repeats: bool = False) -> dict[str, Any]:
    return {"dest": f"kernelproof_{name}", "metavar": metavar, "help": help, "action": "append" if repeats else "store"}


def _switch(name: str, help: str) -> dict[str, Any]:
    return {"dest": f"kernelproof_{name}", "action": "store_const", "const": True, "help": help}


SELECTION = {
    "--mode": _flag("mode", "MODE", "precommit (the default) or nightly, which includes it and is also called all"),
    "--op": _flag("ops", "NAME", "only this operation; may be repeated", repeats=True),
    "--dtype": _flag("dtypes", "NAME", "only this dtype; may be repeated", repeats=True),
    "--case": _flag("cases", "ID", "only this case, from any mode; may be repeated", repeats=True),
    "--dataset": _flag(
        "only_datasets", "FILE", "this dataset in place of the usual ones; may be repeated", repeats=True
    ),
    "--depth": _flag("depth", "N", "how many cases to generate: each step doubles the work (default: by the mode)"),
    "--profile": _flag("profile", "P", "the cases that a profile requires: a name, or a YAML file"),
}
TARGET = {
    "--target": _flag("target", "T", "a target's name, or a Python file, shared library, C file or target YAML file"),
    "--option": _flag("options", "KEY=VALUE", "passed to the target: a device, a library", repeats=True),
    "--declare": _flag(
        "declarations",
        "KEY=VALUE",
        "over the target's own: accuracy=strict, or for one kernel, matmul/float32.products=tf32",
        repeats=True,
    ),
    "--launcher": _flag("launcher", "COMMAND", "run a library behind this: qemu-aarch64, ssh HOST, adb shell"),
    "--runner": _flag("runner", "PATH", "of the runner on the launcher's machine (default: one built here)"),
    "--timeout": _flag("timeout", "SECONDS", "for one case (default: 60)"),
    "--memory-limit": _flag("memory_limit", "GIB", "for the target's process (default: a quarter of the machine's)"),
    "--sanitizer": _flag("sanitizer", "NAME", "run the target under address, valgrind, oclgrind or compute-sanitizer"),
    "--in-process": _switch("in_process", "run the target in this process, for a debugger; a crash then ends the run"),
}
JUDGING = {
    "--seed": _flag("seed", "N", "with a case's id, it fixes the data (default: 0)"),
    "--tolerance": _flag(
        "tolerance", "KEY=VALUE", "absolute, relative, ulp or mismatches, in place of the bounds", repeats=True
    ),
    "--waivers": _flag("waivers", "FILE", "known failures, which do not fail the run; may be repeated", repeats=True),
    "--allow-untested": _switch("allow_untested", "exit with 0 if any case passed, even if a kernel went untested"),
    "--out": _flag("out", "DIR", "write DIR/results.jsonl, and repro bundles under DIR/repro"),
    "--bundles": _flag("bundles", "N", "shrink and bundle a failure for at most this many causes (default: 10)"),
}
NIGHTLY = {
    "--shard": _flag("shard", "I/N", "only part I of N, from 1; `kernelproof merge` joins the parts"),
    "--resume": _switch("resume", "finish the run in --out, if there is one"),
    "--retries": _flag("retries", "N", "run a failed case again up to N times; if it then passes, it is flaky"),
    "--label": _flag("label", "TEXT", "recorded with the results, such as a commit; shards must agree on it"),
}
# Under pytest, its own flags do what these two groups do.
VERBOSE = {"-v": _switch("verbose", "print a table of every kernel, and each reason that cases went untested")}
STOPPING = {
    "-x": {**_switch("maxfail", "stop at the first failure"), "const": 1},
    "--maxfail": _flag("maxfail", "N", "stop after this many failures"),
}
COVERAGE = {"--coverage": _switch("coverage", "name the parts of the target's source that no conclusive case reached")}
RUN = TARGET | SELECTION | JUDGING | NIGHTLY | COVERAGE


def _without(flags: dict[str, dict[str, Any]], *names: str) -> dict[str, dict[str, Any]]:
    return {flag: definition for flag, definition in flags.items() if flag not in names}


FUZZ = _without(RUN | STOPPING | VERBOSE, "--mode", "--case", "--depth", "--allow-untested", *NIGHTLY)
CERTIFY = _without(RUN | VERBOSE, "--mode", "--dataset", "--depth", "--allow-untested", "--retries")
VERIFY = TARGET | {
    "--profile": _flag("profile", "P", "the profile that it must be for: a name, or your copy of a YAML file"),
    "--waivers": _flag("waivers", "FILE", "the issuer's, for the cases that run on new data", repeats=True),
}
MODEL = (
    TARGET
    | JUDGING
    | VERBOSE
    | {"--case": _flag("cases", "ID", "record only this layer's case; may be repeated", repeats=True)}
)
CHECK = {
    flag: RUN[flag]
    for flag in ("--case", "--declare", "--timeout", "--memory-limit", "--in-process", "--seed", "--out", "--bundles")
} | {
    "--dtype": _flag("dtypes", "NAME", "cast the problem to this (default: its own); may be repeated", repeats=True),
    "--depth": _flag("depth", "N", "each step doubles the cases (default: 1)"),
}
