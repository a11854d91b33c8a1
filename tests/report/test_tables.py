import decimal
import re

import pytest
from helpers import alphabetical, answers, pairs

from judgeaudit.report.charts import charts_of
from judgeaudit.report.figures import draw_figures
from judgeaudit.report.html import isolated
from judgeaudit.report.plotting import _spelled_out, rendered
from judgeaudit.report.table import Entry, ReportTable, number
from judgeaudit.report.tables import tables_of
from judgeaudit.report.text_formats import latex


@pytest.mark.parametrize(
    ("value", "shown"),
    [(0.1225, "0.123"), (-0.1225, "-0.123"), (-0.0004, "0.000"), (1e26, f"{10**26}.000")],
)
def test_a_number_of_any_size_rounds_half_up_whatever_the_callers_precision(value, shown):
    with decimal.localcontext(prec=2, rounding=decimal.ROUND_DOWN):
        assert number(value) == shown and number(1234.5, is_count=True) == "1235"


def study(project, names, **keys):
    ties = pairs(lambda i, a, b: alphabetical(i, a, b) if i else "tie")
    return project.leaderboard(
        task="pairwise",
        answers=project.write("a.csv", answers()),
        labels=project.write("l.csv", pairs(alphabetical, ordered=False)),
        judges={name: project.recorded("j", ties) for name in names},
        **keys,
    )


def test_what_is_pasted_elsewhere_reads_alone(project):
    folder = study(project, ["org/model"], gate={"accuracy": {"min": 0.1}}).folder
    assert "org/model, Accuracy" in (folder / "gate.md").read_text()
    assert "No label is 'tie'" in (folder / "leaderboard.md").read_text()
    whole = (folder / "leaderboard.tex").read_text()
    parts = [path.read_text() for path in (folder / "leaderboard-tex").iterdir()]
    assert len(parts) == whole.count(r"\begin{table") > 2
    assert all(part.count(r"\begin{table") == 1 for part in parts)


@pytest.mark.parametrize(
    ("rows", "interval", "sizes"),
    [(0, "", [0]), (56, "", [56]), (57, "", [29, 28]), (57, "[0, 1]", [19, 19, 19])],
)
def test_a_latex_table_too_long_for_a_page_is_split_and_loses_no_row(rows, interval, sizes):
    entries = [[Entry(f"rater{n}"), Entry("0.5", interval, value=0.5)] for n in range(rows)]
    text = latex([ReportTable("Raters", "", ["Rater", "Kappa"], entries)], [])
    floats = text.split(r"\begin{table}")[1:]
    assert [len(re.findall(r"rater\d+", part)) for part in floats] == sizes
    assert re.findall(r"rater(\d+)", text) == [str(n) for n in range(rows)]
    assert all("Rater & Kappa" in part for part in floats)


def test_greek_letters_in_a_name_are_written_as_pdflatex_takes_them():
    text = latex([ReportTable("Systems", "", ["System"], [[Entry("dpo β=0.1 Δω")]])], [])
    assert r"dpo $\beta$=0.1 $\Delta$$\omega$" in text and text.isascii()


def test_figures_keep_every_script_and_say_whom_they_leave_out(project):
    results = study(project, ["评审 🤖", *"abcdefghi"])
    (chart,) = (chart for chart in charts_of(results) if chart.name == "reliability")
    assert len(chart.rows) == 10
    plots = draw_figures(results)
    assert "8 best calibrated of 10" in rendered(plots["reliability"].figure, "svg").decode()
    assert ">评审 🤖</text>" in rendered(plots["accuracy"].figure, "svg").decode()
    spelled = _spelled_out(plots["accuracy"].figure).axes[0].get_yticklabels()
    assert any(label.get_text().endswith(" [robot face]") for label in spelled)


def test_a_right_to_left_name_leaves_its_sentence_in_order():
    assert isolated("<حكم جيد>: 35") == "&lt;<bdi>حكم جيد</bdi>&gt;: 35"


@pytest.mark.parametrize("slices", [2, 24])
def test_a_judge_with_verdicts_under_a_probe_alone_has_no_table_by_slice(project, slices):
    probed = [row | {"probe": "tone"} for row in pairs(alphabetical, 24)]
    results = project.leaderboard(
        task="pairwise",
        answers=project.write("a.csv", answers(24, category=lambda i: f"c{i % slices}")),
        labels=project.write("l.csv", pairs(alphabetical, 24, ordered=False)),
        judges={"j": project.recorded("j", pairs(lambda *_: "", 24) + probed)},
    )
    assert results.cells["j/accuracy/overall@tone"]["value"] == 1
    assert tables_of(results, "slices") == []
