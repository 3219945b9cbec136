"""What kernelproof and two baselines catch in the bug zoo. Exits with 1 if kernelproof misjudges a kernel."""

import argparse
import sys
from collections import Counter
from fnmatch import fnmatchcase

from kernelproof import BadInput

from . import baselines
from .scoring import FALSE_ALARM, Baselines, Kernelproof, settings_for
from .specimens import KINDS, SETS, specimens

OURS = "kernelproof"


def parse():
    parser = argparse.ArgumentParser(
        "python -m benchmarks.zoo",
        description=__doc__,
        epilog=baselines.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("patterns", nargs="*", default=["*"], metavar="NAME", help="kernels, such as 'c.gemm*'")
    parser.add_argument("--set", action="append", choices=SETS, dest="sets", help="default: each in turn")
    parser.add_argument("--kind", action="append", choices=KINDS, dest="kinds", metavar="KIND", help=", ".join(KINDS))
    parser.add_argument("--only", choices=["faults", "right"])
    parser.add_argument("--mode", choices=["precommit", "nightly", "fuzz"], default="precommit")
    parser.add_argument("--depth", type=int, help="default: what the mode gives a run of the one kernel")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-baselines", action="store_true")
    parser.add_argument("--list", action="store_true", help="describe the kernels, and run nothing")
    return parser.parse_args()


def wanted(specimen, arguments):
    return (
        any(fnmatchcase(specimen.name, pattern) for pattern in arguments.patterns)
        and (not arguments.kinds or specimen.kind in arguments.kinds)
        and arguments.only in (None, "faults" if specimen.kind else "right")
    )


def line(label, cells, note=""):
    print(f"{label:<44}{''.join(f'{cell:>15}' for cell in cells)}  {note}".rstrip(), flush=True)


def caught(verdict):
    return verdict not in ("", FALSE_ALARM)


def summarize(judges, rows):
    """`rows` pairs each specimen with its verdicts, by judge."""

    def count(label, chosen, counts=caught, note=""):
        if chosen:
            line(label, [f"{sum(counts(each[judge]) for each in chosen)}/{len(chosen)}" for judge in judges], note)

    line("\nFaults caught".ljust(45), judges, "by check")
    for kind, title in KINDS.items():
        chosen = [verdicts for specimen, verdicts in rows if specimen.kind == kind]
        checks = Counter(each[OURS] for each in chosen if caught(each[OURS]))
        count(title, chosen, note=", ".join(f"{check} {n}" for check, n in checks.most_common()))
    faults = [verdicts for specimen, verdicts in rows if specimen.kind]
    count("All", faults)
    count("All, with cases that fail the right twin too", faults, bool)
    count("Right kernels failed", [verdicts for specimen, verdicts in rows if not specimen.kind])


def score(chosen, arguments):
    """Prints the scores of one set, and returns whether kernelproof judged all of it rightly."""
    ours = Kernelproof(specimens(), arguments.mode, arguments.seed, arguments.depth)
    others = (
        None
        if arguments.no_baselines or arguments.mode == "fuzz"
        else Baselines(specimens(), arguments.mode, arguments.seed)
    )
    judges = [OURS, *(each.name for each in baselines.BASELINES if others)]
    rows, errors = [], []
    line("Kernel", judges, "kind")
    for specimen in chosen:
        verdicts = {OURS: ours.verdict(specimen), **(others.verdicts(specimen) if others else {})}
        rows.append((specimen, verdicts))
        passing = "missed" if specimen.kind else "passes"
        line(specimen.name, [verdicts[judge] or passing for judge in judges], specimen.kind or "right")
        if specimen.kind and not caught(verdicts[OURS]):
            errors.append(f"Survivor: {specimen.name} {specimen.story}")
        elif verdicts[OURS] and not specimen.kind:
            failure = ours.alarms[specimen.name][0]
            rerun = settings_for(specimen, seed=arguments.seed).command(failure.id)
            errors.append(f"Right kernel failed: {specimen.name}\n{failure}\n{rerun}")
    summarize(judges, rows)
    if others:
        print("\nThe baselines had the shapes, dtypes and attributes of the cases of depth 1; --help has the details.")
    print("", *errors, sep="\n")
    return not errors


def main():
    arguments = parse()
    sets = {name: [s for s in specimens(name).values() if wanted(s, arguments)] for name in arguments.sets or SETS}
    if not any(sets.values()):
        raise BadInput("no kernel matches; --list shows them")
    sound = True
    for name, chosen in sets.items():
        if arguments.list:
            for specimen in chosen:
                print(f"{specimen.name:<44}{specimen.kind or 'right':<14}{specimen.story}")
        elif chosen:
            print(f"Set {name!r}: {arguments.mode}, seed {arguments.seed}\n")
            sound &= score(chosen, arguments)
    return 0 if sound else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BadInput as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(4)
