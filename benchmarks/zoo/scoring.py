"""Putting the zoo's kernels before each judge."""

from pathlib import Path

from kernelproof import BadInput
from kernelproof.validation.runner import Runner
from kernelproof.validation.settings import Settings

from .baselines import BASELINES, failures, trials

TARGET = Path(__file__).with_name("target.py")
FALSE_ALARM = "(false alarm)"  # a fault fails, but only in cases that its right twin fails too


def settings_for(specimen, mode="precommit", seed=0):
    selection = {"ops": [specimen.op], "dtypes": list(specimen.dtypes), "mode": mode}
    return Settings(target=str(TARGET), options={"kernel": specimen.name}, seed=seed, **selection)


def first_failure(specimen, mode="precommit", seed=0):
    """Kernelproof's first failing result, or None if the kernel passes."""
    settings = settings_for(specimen, mode, seed)
    runner, passed = Runner(settings), False
    try:
        for case in settings.select():
            result = runner.run(case)
            if result.failed:
                return result
            passed |= result.status == "pass"
    finally:
        runner.close()
    if not passed:
        raise BadInput(f"no case tested {specimen.name}")
    return None


class Baselines:
    """Keeps the trials of one family of kernels at a time."""

    def __init__(self, zoo, mode, seed):
        self.zoo, self.mode, self.seed, self._family = zoo, mode, seed, None

    def verdicts(self, specimen):
        """For each baseline, "fails", FALSE_ALARM or nothing."""
        if self._family != (specimen.op, specimen.dtypes):
            cases = settings_for(specimen, self.mode).select()
            self._family, self._alarms = (specimen.op, specimen.dtypes), {}
            self._trials = {each.name: trials(each, cases, self.seed) for each in BASELINES}
        return {name: self._verdict(specimen, name, each) for name, each in self._trials.items()}

    def _verdict(self, specimen, baseline, trials):
        if (specimen.twin, baseline) not in self._alarms:
            self._alarms[specimen.twin, baseline] = failures(self.zoo[specimen.twin], trials)
        alarms = self._alarms[specimen.twin, baseline]
        if not specimen.kind:
            return "fails" if alarms else ""
        if failures(specimen, [trial for trial in trials if trial not in alarms], stop=True):
            return "fails"
        return FALSE_ALARM if alarms and failures(specimen, alarms, stop=True) else ""
