"""The report and the certificate, in real browsers; and the exports."""

import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import expect, sync_playwright

from conftest import Workspace
from kernelproof.core.linux import processor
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
        if x.ndim == 1 and {crashes}:
            print({markup!r}, "\\x1b[0m", file=sys.stderr)
            os.abort()
        return np.tanh(x)
"""
PROFILE = """
    mode: precommit
    depth: 1
    special_values: false
    requires: {ops: [relu, tanh], dtypes: float32, attributes: {alpha: 1, beta: 1}}
"""


@pytest.fixture(scope="module")
def nights(tmp_path_factory):
    """Two nights of a target that gets worse, and one of another; and a certificate for each of the two."""
    here = Workspace(tmp_path_factory.mktemp("report"))
    here.write("odd.yaml", f"target: target.py\nname: '{MARKUP}'")
    here.write("p.yaml", PROFILE)
    for night, (target, crashes, tail) in enumerate([("odd.yaml", 1, 0), ("target.py", 0, 0), ("odd.yaml", 1, 1)]):
        here.target(KERNELS.format(tail=tail, crashes=crashes, markup=MARKUP))
        flags = f"--target {target} --bundles {2 * tail}"
        here.command(f"run {flags} --op relu --op tanh --out nights/{night}", code=crashes)
        if night:
            out = "denied --op relu" if tail else "conformant --declare validates=true"
            here.command(f"certify {flags} --profile p.yaml --out {out}", code=tail)
    here.command("report nights --junit junit.xml --markdown summary.md")
    return here


@pytest.fixture(scope="module", params=["chromium", pytest.param("firefox-esr", marks=pytest.mark.slow)])
def tab(request, needs):
    needs(request.param)
    with sync_playwright() as playwright:
        path = shutil.which(request.param)
        if request.param == "chromium":
            browser = playwright.chromium.launch(executable_path=path)
        else:
            browser = playwright.firefox.launch(executable_path=path, channel="moz-firefox")
        yield browser.new_page(viewport={"width": 390, "height": 800})
        browser.close()


@pytest.fixture
def page(nights, tab):
    """The report, at a phone's width."""
    problems = []
    listeners = dict.fromkeys(("pageerror", "dialog", "console"), lambda what: problems.append(what))
    listeners["request"] = lambda request: request.url.startswith("file:") or problems.append(request.url)
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.goto("about:blank")
    tab.goto((nights.path / "nights/report.html").as_uri())
    expect(tab.locator("#count")).to_contain_text("cases")
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert problems == []


def count_of(nights, *statuses):
    return sum(line["status"] in statuses for line in nights.results("nights/2").values())


def overflow(page):
    return page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth")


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


def test_the_report_tells_new_failures_from_old(page, nights):
    new, old = count_of(nights, "fail"), count_of(nights, "crash")
    expect(page.locator("#changes summary")).to_contain_text([f"New failures: {new}", f"Still failing: {old}"])
    expect(page.locator("#failures summary")).to_contain_text([f"New: {new} cases", f"Still failing: {old} cases"])
    expect(page.locator("#trends figcaption").first).to_have_text(f"Failed: {new + old} (the run before: {old})")
    for status, count in (("new", new), ("fail", new + old), ("crash", old), ("differs", new + old)):
        page.get_by_label("Status").select_option(status)
        expect(page.locator("#count")).to_have_text(re.compile(f"^{count} of"))


def test_the_keyboard_reaches_the_cases_and_copies_a_command(page, nights):
    keys = page.keyboard
    page.locator("#matrix .scroll").focus()
    keys.press("Tab")
    keys.press("Enter")
    expect(page.locator("select[name=op]")).to_have_value("relu")
    expect(page.locator("#rows td.bad").first).to_have_text("✗ values, new")
    page.get_by_role("button", name="Clear").press("Enter")
    expect(page.locator("#count")).to_have_text(re.compile(r"^(\d+) of \1 cases"))

    page.get_by_label("Search").press_sequentially("sigabrt TANH")
    expect(page.locator("#rows tr")).to_have_count(count_of(nights, "crash"))
    page.locator("#rows summary").first.press("Enter")
    expect(page.locator("#rows pre").first).to_contain_text(MARKUP)
    keys.press("Tab")
    keys.press("Enter")
    expect(page.locator("#rows button").first).to_have_text("Copied")
    page.get_by_label("Search").press("Control+a")
    keys.press("Control+v")
    expect(page.get_by_label("Search")).to_have_value(re.compile("^kernelproof run --target odd.yaml --case 'tanh/"))
    expect(page.locator("#count")).to_have_text(re.compile("^1 of"))


def test_the_report_shows_the_shrunk_case_and_fits_a_phone(page, nights):
    expect(page.locator("#failures details").first).to_contain_text(re.compile(r"Shrunk to:\s*relu/float32/x=1x5"))
    replay = page.locator("#failures .command pre").nth(1).text_content()
    assert "1 of 5 elements" in nights.shell("sh", "-c", replay, code=1)
    assert page.locator("#rows summary").first.bounding_box()["width"] > 300
    page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
    assert overflow(page) == 0


def test_a_certificate_says_what_it_does_not_cover(page, nights):
    page.goto((nights.path / "conformant/certificate.html").as_uri())
    for words in (
        "In tanh: any other value than alpha: 1.",
        "infinities and NaN",
        "Whether invalid arguments are rejected",
        "not contiguous",
    ):
        expect(page.locator("#untested")).to_contain_text(words)
    expect(page.locator("#tested")).not_to_contain_text("validates")
    expect(page.locator("#declared")).to_contain_text("validates")
    expect(page.locator("#identity")).to_contain_text(processor())
    expect(page.locator("main")).not_to_contain_text("signature")
    assert overflow(page) == 0


def test_a_denial_says_what_to_fix(page, nights):
    page.goto((nights.path / "denied/certificate.html").as_uri())
    statuses = [line["status"] for line in nights.results("denied").values()]
    totals = rf"{statuses.count('pass')} passed, {statuses.count('fail')} failed, \d+ not run"
    expect(page.locator("#totals")).to_contain_text(re.compile(totals))
    for words in ("only the last column", "--case relu/float32/", "kernelproof replay denied/repro/01-relu-values"):
        expect(page.locator("#obstacles")).to_contain_text(words)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("button").first).to_have_text("Copied")
    assert (page.locator("img").count(), overflow(page)) == (0, 0)


def test_junit_and_markdown_agree_with_the_results(nights):
    statuses = [line["status"] for line in nights.results("nights/2").values()]
    suite = ElementTree.parse(nights.path / "junit.xml").find("testsuite")
    counts = [int(suite.get(key)) for key in ("tests", "failures", "errors", "skipped")]
    assert counts == [len(statuses), *map(statuses.count, ("fail", "crash", "unsupported"))]
    assert (suite.get("name"), MARKUP in suite.find("testcase/error").text) == (MARKUP, True)

    shown = MarkdownIt().render((nights.path / "summary.md").read_text())
    assert ("<img" in shown, "<a " in shown, shown.count("&lt;img src=x")) == (False, False, 2)


def test_an_incomplete_run_is_never_green(nights, here):
    lines = (nights.path / "nights/1/results.jsonl").read_text().splitlines(keepends=True)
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
