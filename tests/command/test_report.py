"""The report, in a real browser; and the exports."""

import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import expect, sync_playwright

from conftest import Workspace
from kernelproof.evidence.report import write_reports
from kernelproof.validation.check.mismatch import picture

MARKUP = "</script><img src=x onerror=alert(1)> & `x` [a](b) ```"
KERNELS = """
    def relu(x):
        out = np.maximum(x, 0)
        if x.ndim == 2 and x.shape[1] > 4 and {tail}:
            out[:, -1] += 1
        return out

    def tanh(x):
        if x.ndim == 1 and {tail}:
            print({markup!r}, "\\x1b[0m", file=sys.stderr)
            os.abort()
        return np.tanh(x)
"""


@pytest.fixture(scope="module")
def nights(tmp_path_factory):
    """Two nights of a target that goes wrong, and one of another."""
    here = Workspace(tmp_path_factory.mktemp("report"))
    here.write("odd.yaml", f"target: target.py\nname: '{MARKUP}'")
    for night, (target, tail) in enumerate([("odd.yaml", False), ("target.py", False), ("odd.yaml", True)]):
        here.target(KERNELS.format(tail=tail, markup=MARKUP))
        here.command(f"run --target {target} --op relu --op tanh --bundles 0 --out nights/{night}", code=tail)
    here.command("report nights --junit junit.xml --markdown summary.md")
    return here


@pytest.fixture
def page(nights, needs):
    needs("chromium")
    with sync_playwright() as playwright:
        page, problems = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(), []
        for event in ("pageerror", "dialog", "console"):
            page.on(event, lambda what: problems.append(what))
        page.on("request", lambda request: request.url.startswith("file:") or problems.append(request.url))
        page.goto((nights.path / "nights/report.html").as_uri())
        expect(page.locator("#count")).to_contain_text("cases")
        yield page
        assert problems == []


def test_the_report_shows_each_target_and_leaves_markup_as_text(page):
    expect(page.locator("#runs tbody th")).to_have_text([MARKUP, "target.py"])
    expect(page.locator("#runs tbody td:nth-of-type(1)")).to_have_text(["✗ failed", "✓ passed"])
    expect(page.locator("#failures")).to_contain_text(f"| {MARKUP}")
    expect(page.locator("#failures")).to_contain_text("kernelproof run --target odd.yaml --case ")
    expect(page.locator("#trends circle")).to_have_count(6)
    expect(page.locator(".histogram")).to_have_count(2)
    assert page.locator("img").count() == 0
    squares = page.locator("#failures svg rect").evaluate_all("all => all.map(each => +each.getAttribute('x'))")
    assert len(set(squares)) == 1  # the last column
    assert squares[0] > 30


@pytest.mark.slow
def test_the_keyboard_reaches_the_cases(page, nights):
    failed = [line for line in nights.results("nights/2").values() if line["status"] in ("fail", "crash")]
    page.locator("#matrix .scroll").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("select[name=op]")).to_have_value("relu")
    expect(page.locator("#rows td.bad").first).to_have_text("✗ values")

    page.reload()
    page.get_by_label("Status").select_option("differs")
    expect(page.locator("#count")).to_contain_text(f"{len(failed)} of")
    page.get_by_label("Search").press_sequentially("sigabrt TANH")
    expect(page.locator("#rows tr")).to_have_count(sum(line["status"] == "crash" for line in failed))
    page.locator("#rows summary").first.press("Enter")
    expect(page.locator("#rows pre").first).to_contain_text(MARKUP)


def test_junit_and_markdown_agree_with_the_results(nights):
    statuses = [line["status"] for line in nights.results("nights/2").values()]
    suite = ElementTree.parse(nights.path / "junit.xml").find("testsuite")
    counts = [int(suite.get(key)) for key in ("tests", "failures", "errors", "skipped")]
    assert counts == [len(statuses), *map(statuses.count, ("fail", "crash", "unsupported"))]
    assert (suite.get("name"), MARKUP in suite.find("testcase/error").text) == (MARKUP, True)

    shown = MarkdownIt().render((nights.path / "summary.md").read_text())
    assert ("<img" in shown, "<a " in shown, shown.count("&lt;img src=x")) == (False, False, 2)


def test_an_incomplete_run_is_never_green(nights, here):
    lines = (nights.path / "nights/0/results.jsonl").read_text().splitlines(keepends=True)
    here.write("cut/results.jsonl", "".join(lines[:50]).encode())
    assert "incomplete, with 49 of" in here.command("report cut --junit j.xml --markdown s.md")
    for name in ("cut/report.html", "j.xml", "s.md"):
        assert "incomplete, with 49 of" in (here.path / name).read_text()
    assert ElementTree.parse(here.path / "j.xml").find("testsuite").get("errors") == "1"
    assert "No such file" in here.command("report nowhere", code=4)


def test_one_wrong_element_in_a_million_is_in_the_picture():
    wrong = np.zeros((4, 500, 500), bool)
    wrong[2, 499, 0], wrong[:, :32, 484:] = True, True
    assert picture(wrong) == ("0" * 31 + "9", "0" * 31 + "1", *["0" * 32] * 13, "1" + "0" * 31)
    assert picture(np.array(True)) == ("9",)


def test_junit_keeps_two_runs_of_a_target_apart_and_shows_a_flaky_case_as_no_pass(here):
    case = '{"id":"relu/float32/x=1/random","op":"relu","dtype":"float32","status":"flaky","check":"values"}'
    for name in "ab":
        here.write(f"{name}/results.jsonl", f'{{"format":1,"complete":true,"target":"t"}}\n{case}\n')
    write_reports([here.path / "a", here.path / "b"], None, here.path / "j.xml", None)
    found = ElementTree.parse(here.path / "j.xml").findall("testsuite/testcase[flakyFailure][skipped]")
    assert len({each.get("classname") for each in found}) == 2
