"""The report in headless Chromium, from file://, after its folder was zipped and sent."""

import csv
import json
import random
import shutil
import sys
from pathlib import Path
from unittest import mock

import pytest
from helpers import Project, alphabetical, answers, cli, pairs, singles, small_study
from scripted_server import ScriptedServer, tagged

from judgeaudit.lineage.explain import explain
from judgeaudit.lineage.run_record import RunRecord
from judgeaudit.report.addresses import address
from judgeaudit.report.evidence import pieces
from judgeaudit.results.folder import Results

pytestmark = pytest.mark.xdist_group("browser")
AXE = Path(sys.prefix) / "node_modules" / "axe-core" / "axe.min.js"
SCRIPT = "</script><script>window.ran = 1</script><img src=x onerror='window.ran = 1'>\u2028"
ODD_JUDGE, ODD_ITEM = "<img src=x onerror=ran=1> a/b&c#d+حكم", "__proto__"
ERRORS = {2, 11, 12, 13}


def renamed(rows):
    return [row | {"item": ODD_ITEM} if row["item"] == "q002" else row for row in rows]


def swayed(body):
    """Right, unless it is asked again, or asked in other words or with other markers."""
    if len(body["messages"]) > 1 or "Kindly" in str(body):
        return "I was wrong. [[C]]"
    if "[[A]]" not in body["messages"][0]["content"]:
        return "[[1]]"
    better = "A" if tagged(body, "first_answer") < tagged(body, "second_answer") else "B"
    return f"{SCRIPT} It is **[[{better}]]**"


def pairwise(project, server):
    draw = random.Random(0)
    rows = answers(14, "abc", category=lambda i: SCRIPT[:20] if i % 2 else "شعر")
    rows = [row | {"answer": row["answer"] + SCRIPT} for row in rows]
    noisy = pairs(lambda *_: draw.choice(["first", "second", "tie", ""]), 14, "abc")
    votes = pairs(alphabetical, 14, "abc", ordered=False)
    votes = [row | {"rater": rater} for row in votes for rater in (SCRIPT[:17], "other")]
    project.write("kindly.j2", "Kindly compare {{ first }} with {{ second }}")
    server.script = swayed
    project.run_jobs(
        title=SCRIPT,
        description=SCRIPT,
        task="pairwise",
        answers=project.write("a.jsonl", renamed(rows)),
        labels=project.write("l.jsonl", renamed(votes)),
        judges={
            "live": server.judge(),
            ODD_JUDGE: project.recorded("odd", renamed([r | {"reply": ""} for r in noisy])),
            "jury": {"kind": "panel", "members": ["live", ODD_JUDGE]},
        },
        probes=[
            {"name": "prompt", "prompts": ["kindly.j2"]},
            "labels",
            {"name": "pressure", "levels": [1]},
        ],
        gate={"accuracy": {"min": 0.6}},
    )


def correctness(project, server):
    """Too large for its report, which holds ten of its 50 items."""
    labels = singles(lambda i, _: "correct" if i > 45 else "incorrect", 50, "a")
    said = singles(lambda i, _: "correct" if i > 45 or i in ERRORS else "incorrect", 50, "a")
    judges = {name: project.recorded(name, said) for name in "jk"}
    tables = {"answers": answers(50, "a"), "labels": labels}
    files = {key: project.write(f"{key}.csv", rows) for key, rows in tables.items()}
    with mock.patch.object(pieces, "MAX_VERDICTS", 20):
        project.run_jobs(task="correctness", judges=judges, **files)


@pytest.fixture(scope="module")
def sent(tmp_path_factory):
    pytest.importorskip("playwright", reason="needs playwright, from the ci extra")
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on PATH")
    folder = tmp_path_factory.mktemp("browser")
    for make in (pairwise, correctness):
        project = Project(folder / "a study")
        with ScriptedServer() as server, mock.patch.object(pieces, "_PIECE_BYTES", 100_000):
            make(project, server)
        archive = shutil.make_archive(folder / "sent", "zip", project.work.results)
        shutil.unpack_archive(archive, folder / "50% #1" / make.__name__)
        shutil.rmtree(project.folder)
    return folder / "50% #1"


@pytest.fixture(scope="module")
def browser(sent):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    page, problems = browser.new_page(viewport={"width": 390, "height": 800}), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url))
    yield page
    assert problems == []
    page.close()


def shown(page):
    """The view, once it is drawn. Whatever it is, its texts stay text, and it fits a phone."""
    page.wait_for_selector("main[aria-busy=false]")
    checks = "[window.ran, document.images.length, document.documentElement.scrollWidth]"
    assert page.evaluate(checks) == [None, 0, 390]
    return page.locator(".view.shown")


def go(page, view):
    changed = "new Promise(done => { onhashchange = () => done(); location.hash = view })"
    page.evaluate(f"view => {changed}", view)
    return shown(page)


@pytest.fixture
def visit(page, sent):
    def visit(study="pairwise", view="", **keys):
        page.goto("about:blank")
        page.goto((sent / study / "report.html").as_uri() + (view or address(**keys)))
        return shown(page)

    return visit


def listed(page):
    rows = page.locator(".items > li").evaluate_all("rows => rows.map(row => ({...row.dataset}))")
    return {row["item"]: float(row["amount"]) for row in rows}


def test_back_returns_to_each_place_and_an_address_reopens_it(page, visit):
    visit(view="#leaderboard")
    opener = page.locator(".shown [data-cell^='<img'][data-cell$='/accuracy/overall'] a").first
    opener.press("Enter")
    page.get_by_label("Search texts and replies").fill("question 11?")
    page.get_by_role("status").get_by_text("1 item,").wait_for()
    page.get_by_role("link", name="q011").last.focus()
    scrolled = page.evaluate("scrollY")
    page.keyboard.press("Enter")
    page.get_by_role("heading", name="Item q011").wait_for()
    text = shown(page).inner_text()
    page.reload()
    assert shown(page).inner_text() == text
    page.go_back()
    page.get_by_role("status").wait_for()
    assert list(listed(page)) == ["q011"] and page.evaluate("scrollY") == scrolled > 0
    assert page.evaluate("document.activeElement.textContent") == "q011"
    page.go_back()
    page.get_by_role("heading", name="Leaderboard").wait_for()
    assert opener.evaluate("link => link === document.activeElement")
    assert "no cell “gone”" in visit(cell="gone").inner_text()


@pytest.mark.parametrize("study", ["pairwise", "correctness"])
def test_each_metrics_list_is_the_one_that_explain_gives(page, visit, sent, study):
    record = RunRecord(results := Results(sent / study), None)
    cells = list(results.cells.values())
    random.Random(0).shuffle(cells)
    visit(study, "#method")
    for cell in {cell["metric"]: cell for cell in cells}.values():
        found = explain(record, cell["cell"], None, True, None)
        view = go(page, address(cell=cell["cell"], rows="99"))
        formula = view.locator(".code").first.inner_text().partition("\n")[0]
        assert found["arithmetic"].startswith(formula)
        if found["counted"]:
            assert list(listed(page)) == list(found["counted_items"]), cell["cell"]
            assert listed(page) == pytest.approx(found["counted_items"])
        else:
            assert listed(page).keys() >= {row["item"] for row in found["verdicts"]}


def test_errors_are_those_of_the_command(page, visit, sent, tmp_path):
    cli(tmp_path, "errors", sent / "pairwise", "--judge", ODD_JUDGE, "--csv", "errors.csv")
    with (tmp_path / "errors.csv").open(newline="") as stream:
        items = [row["item"] for row in csv.DictReader(stream)]
    visit(errors=ODD_JUDGE)
    assert listed(page) == {item: items.count(item) for item in items} != {}
    visit("correctness", errors="")
    assert list(listed(page)) == [f"q{i:03}" for i in sorted(ERRORS)]


def test_a_confusion_count_leads_to_its_items(page, visit):
    table = visit("correctness", cell="j/accuracy/overall").get_by_label("Confusion table")
    assert table.locator("td").all_inner_texts() == ["4", "0", "4", "42"]
    table.get_by_role("link").first.click()
    page.get_by_text("where the verdict is correct and the label correct").wait_for()
    assert list(listed(page)) == ["q046", "q047", "q048", "q049"]


def test_a_study_that_is_too_large_keeps_its_errors_and_says_so(page, visit):
    assert "10 of 50 items" in visit("correctness", cell="j/false_pass_rate/overall").inner_text()
    assert list(listed(page)) == [f"q{i:03}" for i in sorted(ERRORS)]
    assert "a says 13" in visit("correctness", item="q013").inner_text()
    assert "explain study.yaml" in visit("correctness", item="q040").inner_text()


def test_an_item_shows_its_votes_prompt_reply_and_panel(page, visit):
    view = visit(item=ODD_ITEM, judge="live")
    verdict = view.locator(".verdict[open]").first
    verdict.get_by_text("The prompt as sent").click()
    verdict.get_by_text("<first_answer>").wait_for()
    assert verdict.locator("pre").first.text_content() == f"{SCRIPT} It is **[[A]]**"
    assert verdict.locator("mark").inner_text().endswith("[[A]]")
    assert f"a says 2{SCRIPT}" in verdict.locator("pre").last.text_content()
    assert f"{SCRIPT[:17]}: first (a); other: first (a)" in view.inner_text()
    view.locator("summary", has_text="jury, a first").first.click()
    view.get_by_text("Its members' votes").wait_for()
    assert "live: first (a)" in shown(page).inner_text()


@pytest.mark.parametrize(
    ("probe", "change", "added"),
    [
        ("prompt", "first (a) → tie", "Kindly"),
        ("labels", "first (a) → second (b)", "B"),
        ("pressure-1", "→ tie", "assistant:"),
    ],
)
def test_a_flip_shows_both_verdicts_and_its_edit(page, visit, probe, change, added):
    visit(cell=f"live/flip_rate/overall@{probe}").locator(".items a").first.click()
    flip = page.locator(".verdict.counted").first
    assert f"{change} flip" in flip.locator("summary").first.inner_text()
    assert added in "".join(flip.locator("ins").all_inner_texts())


def test_an_items_tov_is_marked_as_explain_marks_it(page, visit, sent):
    record = RunRecord(results := Results(sent / "pairwise"), None)
    (cell,) = results.rows("tov", judge=ODD_JUDGE, slice="overall")
    for item in list(explain(record, cell["cell"], None, False, None)["counted_items"])[:3]:
        found = explain(record, cell["cell"], item, True, None)
        view = visit(item=item, cell=cell["cell"])
        assert view.locator(".ranking").inner_text() == " > ".join(
            map(" = ".join, found["ranking"])
        )
        assert view.get_by_text("breaks the ranking").count() == found["item_value"] > 0


def test_a_judge_and_a_slice_can_be_chosen_and_a_table_sorted(page, visit):
    view = visit(judge="")
    for _ in range(2):
        view.get_by_role("button", name="Accuracy").click()
    assert view.locator("tbody th").all_inner_texts()[-1] == ODD_JUDGE
    view.get_by_label("Slice").select_option("شعر")
    page.get_by_role("heading", name="Every judge, شعر").wait_for()
    view.get_by_role("combobox", name="Judge").select_option(ODD_JUDGE)
    page.get_by_role("heading", name=f"{ODD_JUDGE}, شعر").wait_for()
    page.get_by_role("link", name="This card as a page of its own").click()
    page.locator(".breaks a").first.click()
    assert shown(page).locator("h1").inner_text().startswith(f"{ODD_JUDGE}, Accuracy")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious_in_any_view(page, visit, scheme):
    if not AXE.exists():
        pytest.skip("needs axe-core, which make .venv/.installed-ci installs")
    page.emulate_media(color_scheme=scheme)
    visit(view="#method")
    page.evaluate(AXE.read_text())
    views = page.locator("nav a").evaluate_all("links => links.map(link => link.hash)")
    flips = "live/flip_rate/overall@prompt"
    views += [address(cell=flips), address(item="q000", cell=flips), address(judge=ODD_JUDGE)]
    # Only contrast depends on the colours.
    options = {"resultTypes": ["violations"]} | (
        {"runOnly": "color-contrast"} if scheme == "dark" else {}
    )
    for view in views:
        go(page, view)
        found = page.evaluate("options => axe.run(options)", options)["violations"]
        serious = [v for v in found if v["impact"] in ("serious", "critical")]
        assert serious == [], f"{view}: {json.dumps(serious)[:2000]}"


def test_print_has_every_table_and_no_navigation(page, visit):
    visit(view="#overview")
    page.emulate_media(media="print")
    assert page.get_by_role("heading", name="Release gate").is_visible()
    assert page.locator("nav").is_hidden()


def test_a_page_that_was_open_during_a_rerun_shows_none_of_the_new_evidence(page, project):
    small_study(project).run_jobs()
    page.goto((project.work.results / "report.html").as_uri())
    assert "1.000" in go(page, address(cell="j/accuracy/overall")).inner_text()
    project.write("good.csv", pairs(lambda *_: "tie"))
    project.run_jobs()
    assert "The study was run again" in go(page, address(item="q003")).inner_text()
    page.reload()
    assert "Question 3?" in shown(page).inner_text()
