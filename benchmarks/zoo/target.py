"""One kernel of the zoo as a target: `kernelproof run --target benchmarks/zoo/target.py --option kernel=NAME`."""

import sys
from pathlib import Path

from kernelproof import BadInput, option

sys.path.append(str(Path(__file__).parents[2]))
from benchmarks.zoo.specimens import specimens

_specimen = specimens().get(option("kernel"))
if _specimen is None:
    raise BadInput("give `--option kernel=NAME`, with a name from `python -m benchmarks.zoo --list`")

DECLARATIONS = _specimen.declarations
__all__ = [_specimen.op]
globals()[_specimen.op] = _specimen.load()
