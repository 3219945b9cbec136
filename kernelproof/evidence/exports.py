"""Results for CI systems: JUnit XML, and a summary in Markdown."""

import re
from collections.abc import Iterator, Mapping
from xml.etree import ElementTree

from kernelproof.core.text import one_line, printable
from kernelproof.validation.run.results import Results
from kernelproof.validation.run.summary import GROUPS_SHOWN, Summary

_TAGS = {
    "pass": "",
    "fail": "failure",
    "crash": "error",
    "timeout": "error",
}


def junit(runs: Mapping[str, Results]) -> str:
    """By their names, since GitLab keeps only the first of two cases that are named alike."""
    root = ElementTree.Element("testsuites")
    for name, run in runs.items():
        suite = ElementTree.SubElement(root, "testsuite", name=name, timestamp=run.description.started[:19])
        for result in run.results.values():
            case = ElementTree.SubElement(suite, "testcase", classname=f"{name}.{result.op}", name=result.id)
            case.set("time", f"{result.seconds or 0:.6f}")
            if tag := _TAGS.get(result.status, "skipped"):
                message = f"{result.check or result.status}: {result.message}".partition("\n")[0]
                note = ElementTree.SubElement(
                    case, tag, message=f"waived: {result.waiver}" if result.waiver else message
                )
                note.text = f"{result}\nrerun: {run.description.rerun(result.id)}" if result.check else None
                if result.status == "flaky":  # Surefire's tag, which others pass over and so would show a pass
                    ElementTree.SubElement(case, "flakyFailure", note.attrib).text = note.text
                    note.set("message", f"flaky: {message}")
        if shortfall := run.shortfall or ("" if run.counts["pass"] else "without a passing case"):
            case = ElementTree.SubElement(suite, "testcase", classname=name, name="the whole run")
            ElementTree.SubElement(case, "error", message=f"the run is {shortfall}")
        suite.set("tests", str(len(suite)))
        for key, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            suite.set(key, str(len(suite.findall(f"testcase/{tag}"))))
    return printable(ElementTree.tostring(root, "unicode", xml_declaration=True)) + "\n"


def _text(words: str) -> str:
    return re.sub(r"[!-/:-@\[-`{-~]", lambda mark: f"\\{mark[0]}", printable(one_line(words)))


def _block(text: str) -> str:
    text = printable(text)
    fence = "`" * max(3, *(len(ticks) + 1 for ticks in re.findall("`*", text)))
    return f"{fence}text\n{text}\n{fence}"


def outcome(run: Results, summary: Summary) -> str:
    if run.shortfall:
        return run.shortfall
    return "failed" if summary.failures else "passed" if summary.statuses["pass"] else "no case passed"


def _paragraphs(name: str, run: Results) -> Iterator[str]:
    described, summary = run.description, Summary(run.results.values())
    yield f"## {_text(name)}: {outcome(run, summary)}"
    facts = filter(None, [described.label, described.mode, f"seed {described.seed}", *described.details.values()])
    yield f"{summary.totals()}. {_text(', '.join(facts))}"
    groups = summary.largest_groups()
    for group in groups[:GROUPS_SHOWN]:
        yield f"### {_text(group.title)}"
        yield _block(f"{group.example}\nrerun: {described.rerun(group.example.id)}")
    if len(groups) > GROUPS_SHOWN:
        yield f"There are {len(groups) - GROUPS_SHOWN} more causes."


def markdown(runs: Mapping[str, Results]) -> str:
    return "\n\n".join(paragraph for each in runs.items() for paragraph in _paragraphs(*each)) + "\n"
