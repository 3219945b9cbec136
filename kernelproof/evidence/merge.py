"""Joining the shards of a run."""

import shutil
import sys
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from msgspec import structs

from kernelproof.core.errors import BadInput, require
from kernelproof.core.provenance import digest_of_ids
from kernelproof.validation.run.exit_codes import ExitCode
from kernelproof.validation.run.identity import differences
from kernelproof.validation.run.results import Results, read_results
from kernelproof.validation.run.results_file import ResultsFile
from kernelproof.validation.run.summary import Summary


def _check(shards: Sequence[Results]) -> None:
    first = shards[0]
    count, numbers = first.description.shard[1], Counter(each.description.shard[0] for each in shards)
    loaded: dict[str, str] = {}  # by kernels, as they were called
    for each in shards:
        changed = first.description.why_another_run(each.description)
        require(not changed, f"{first.path} and {each.path} are from different runs: they differ in {changed}")
        own = {key: value for load in each.later_loads().values() for key, value in load.items()}
        changed = differences(loaded | own, own | loaded)
        require(not changed, f"{each.path} is from another run than the shards before it: it differs in {changed}")
        loaded |= own
        number, of = each.description.shard
        require(of == count, f"{first.path} is one of {count} shards, and {each.path} one of {of}")
        require(numbers[number] == 1, f"{each.path}: shard {number}/{count} is given {numbers[number]} times")
        require(not each.shortfall, f"{each.path} is {each.shortfall}; finish it with --resume")
    missing = [*islice((f"{number}/{count}" for number in range(1, count + 1) if number not in numbers), 20)]
    require(not missing, f"missing shards: {', '.join(missing)}")
    ids = digest_of_ids(id for each in shards for id in each.results)
    require(ids == first.description.selection, "the shards do not hold exactly the cases that the run selected")


def merge_shards(folders: Sequence[Path], out: Path) -> int:
    shards = sorted(map(read_results, folders), key=lambda each: each.description.shard)
    _check(shards)
    require(out.resolve() not in [each.path.parent.resolve() for each in shards], f"{out} is one of the shards")
    results = [result for each in shards for result in each.results.values()]
    started = min(each.description.started for each in shards)
    file = ResultsFile(out, structs.replace(shards[0].description, shard=(1, 1), cases=len(results), started=started))
    try:
        for each in shards:
            file.write({"shard": each.description.shard, "environment": each.description.environment})
            for bundle in each.path.parent.glob("repro/*"):
                shutil.copytree(bundle, out / "repro" / f"{each.description.shard[0]}-{bundle.name}")
            for number, result in enumerate(each.results.values()):
                whole = {} if number else each.description.identity  # whose processor may be another
                file.write(structs.replace(result, identity=whole | (result.identity or {}) or None))
    except OSError as error:
        raise BadInput(f"cannot write to {out}: {error.strerror or error}") from None
    summary = Summary(results)
    must_test = shards[0].description.must_test
    code = summary.exit_code(must_test)
    file.close(code, summary.statuses, complete=True)
    coverage = summary.coverage.lines() if shards[0].description.coverage else ()
    print(*summary.lines(shards[0].description.rerun), *coverage, f"\n{summary.totals()}, in {file.path}", sep="\n")
    if file.record.mixture:
        print(f"warning: {file.record.mixture}", file=sys.stderr)
    if code == ExitCode.UNTESTED:
        print(f"kernelproof: {summary.why_untested(must_test)}", file=sys.stderr)
    return code
