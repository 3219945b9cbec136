"""How many mutants of the bundled C library precommit catches, with seed 0.

Exits with 1 if that is under 98% of those that change behaviour, or if uncaught.yaml disagrees with the run.
Builds are cached, so a run that was stopped soon gets back to where it was.
"""

import argparse
import sys
from collections import Counter, defaultdict

from . import explanations
from .building import library
from .explanations import CLASSES
from .hunting import BATCH, Finding, fuzzed, hunt, precommit, sanitize
from .mutation import mutants

GOAL = 0.98
CAUGHT = "caught"


def parse():
    parser = argparse.ArgumentParser("python -m benchmarks.mutants", description=__doc__)
    parser.add_argument("words", nargs="*", metavar="TEXT", help="only mutants with this in their key: tensor.c/narrow")
    parser.add_argument("--sample", type=int, metavar="N", help="only the first N, in a fixed shuffle")
    parser.add_argument("--shard", type=shard, default=slice(None), metavar="I/N", help="I is from 1 to N")
    parser.add_argument("--listed", action="store_true", help="only the mutants in uncaught.yaml")
    parser.add_argument("--fuzz", type=float, default=300, metavar="SECONDS", help="for all uncaught mutants together")
    parser.add_argument("--fuzz-seed", type=int, default=0, metavar="N")
    parser.add_argument("--no-sanitizer", action="store_true")
    parser.add_argument("--list", action="store_true", help="print the keys, and run nothing")
    return parser.parse_args()


def shard(text):
    index, count = map(int, text.split("/"))
    if not 1 <= index <= count:
        raise ValueError
    return slice(index - 1, None, count)


def stage(text):
    print(text, file=sys.stderr)


def evidence(in_precommit, sanitized, in_fuzzing):
    """The mildest class that fits the runs of an uncaught mutant, and what shows it."""
    failure, different = in_fuzzing.failure, in_precommit.different + in_fuzzing.different
    if failure and not (sanitized and failure.status == "crash"):  # a damaged heap may abort any later call
        return "wrong", f"fails {failure.id} ({failure.check})"
    if sanitized:
        return "memory", f"{sanitized.message} in {sanitized.id}"
    if different:
        return "right", f"other bits in {len(different)} cases, first {different[0]}"
    return "equivalent", f"the same bits in {in_precommit.cases + in_fuzzing.cases} cases"


def measure(chosen, arguments):
    """For each mutant that compiles, its class (None if caught) and what shows it (for a caught one, the check)."""
    stage(f"Building {len(chosen)} mutants")
    built = {mutant: path for mutant in chosen if (path := library(mutant.sources()))}
    print(f"{len(built)} of {len(chosen)} mutants compile")
    stage(f"Precommit: {len(precommit())} cases")
    first, _ = hunt(built, precommit())
    uncaught = {mutant: path for mutant, path in built.items() if not first[mutant].failure}
    sanitized, later = {}, {}
    if uncaught and not arguments.no_sanitizer:
        stage("AddressSanitizer")
        sanitized = sanitize(uncaught, precommit()[: 4 * BATCH])
    if uncaught and arguments.fuzz:
        stage("Differential fuzzing")
        later, count = hunt(uncaught, fuzzed(arguments.fuzz, arguments.fuzz_seed), timeout=60)
        print(f"Fuzzed {len(uncaught)} uncaught mutants on {count} cases for {arguments.fuzz:g} s")
    measured = {mutant: (None, found.failure.check) for mutant, found in first.items() if found.failure}
    return measured | {
        each: evidence(first[each], sanitized.get(each), later.get(each, Finding())) for each in uncaught
    }


def score(counts, missed=("wrong",)):
    return counts[CAUGHT] / total if (total := counts[CAUGHT] + sum(counts[each] for each in missed)) else 1


def print_scores(kinds):
    columns = [CAUGHT, *reversed(CLASSES)]
    for field in ("file", "operator"):
        rows = defaultdict(Counter)
        for mutant, kind in kinds.items():
            rows[getattr(mutant, field)][kind] += 1
        print(f"\n{'By ' + field:<16}{''.join(f'{each:>12}' for each in (*columns, 'score'))}")
        for label, counts in (*sorted(rows.items()), ("All", Counter(kinds.values()))):
            print(f"{label:<16}{''.join(f'{counts[each]:>12}' for each in columns)}{score(counts):>12.1%}")


def print_uncaught(measured, listed):
    groups = defaultdict(list)
    for mutant in sorted(each for each in measured if measured[each][0] and each.key in listed):
        groups[listed[mutant.key]].append(mutant)
    for kind, title in CLASSES.items():
        for explanation in (each for each in groups if each.kind == kind):
            print(f"\n{title} (model-labelled)\n{explanation.reason}")
            for mutant in groups[explanation]:
                print(f"  {mutant.key}\n      {measured[mutant][1]}")


def main():
    arguments, entries = parse(), explanations.read()
    listed, errors = explanations.by_key(entries), explanations.file_errors(entries)
    chosen = [each for each in mutants() if any(word in each.key for word in arguments.words or [""])]
    chosen = [each for each in chosen if each.key in listed or not arguments.listed][arguments.shard][
        : arguments.sample
    ]
    if arguments.list:
        print(*sorted(each.key for each in chosen), sep="\n")
        return 0
    if errors or not chosen:
        print(*errors or ["No mutant matches; --list shows them"], sep="\n")
        return 1

    measured, kinds = measure(chosen, arguments), {}
    for mutant, (kind, note) in sorted(measured.items()):
        if problem := explanations.disagreement(listed.get(mutant.key), kind):
            errors.append(f"{problem}: {mutant.key}\n      {note}")
        kinds[mutant] = CAUGHT if not kind else kind if problem else listed[mutant.key].kind
    errors += [f"Stale, it does not compile: {each.key}" for each in chosen if each.key in listed and each not in kinds]
    print_uncaught(measured, listed)
    print_scores(kinds)
    counts, checks = Counter(kinds.values()), Counter(note for kind, note in measured.values() if not kind)
    print("\nCaught by:", ", ".join(f"{check} {count}" for check, count in checks.most_common()))
    print(
        f"Precommit catches {counts[CAUGHT]} of the {counts[CAUGHT] + counts['wrong']} that change behaviour:", end=""
    )
    print(f" {score(counts):.1%}, or {score(counts, ('wrong', 'memory')):.1%} if `memory` counts as missed")
    if score(counts) < GOAL and not (arguments.listed or arguments.words or arguments.sample):
        errors.append(f"That is under the goal of {GOAL:.0%}")
    print("", *errors, sep="\n")
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main())
