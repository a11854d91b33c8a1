import decimal
import re

import openpyxl
import pandas as pd
import pytest
from helpers import column, of_traces, traces

from judgeaudit.core.errors import InputError
from judgeaudit.fingerprints.steps import Step
from judgeaudit.stages.compare import compare_published, matches
from judgeaudit.study.load import load_study
from judgeaudit.tables.layouts import as_table
from judgeaudit.workflow.graph import Graph

EVERYONE = object()


@pytest.mark.parametrize(
    ("published", "value", "expected"),
    [("25.0", 25.05, True), ("25.0", 25.051, False), ("25", 25.4, True), ("0.41", 0.405, True)],
)
def test_a_match_is_within_half_a_unit_inclusive(published, value, expected):
    with decimal.localcontext(prec=1):  # As a notebook may have set it.
        assert matches(published, value) == expected


@pytest.mark.parametrize(
    ("keys", "replicated"),
    [
        ({"title": "Mine", "seed": 3, "unparsed": "wrong"}, set()),
        ({"sample": 1.0}, set()),
        ({"sample": 20}, EVERYONE),
        ({"labels": "more.csv"}, EVERYONE),
        ({"dataset": {"reader": "peer-rank", "files": "mine.jsonl"}}, EVERYONE),
        ({"judges": {"new": {"kind": "lexical", "metric": "longer"}}}, {"all judges"}),
        (
            {"judges": {"gpt4": {"kind": "openai", "model": "m"}}},
            {"gpt4", "all judges", "peer-weighted"},
        ),
    ],
)
def test_other_data_makes_a_replication(project, keys, replicated):
    cells = compare_published(load_study("peer-rank"), as_table("metrics"))[0]["cell"]
    metrics = as_table("metrics", pd.DataFrame({"cell": cells, "value": 9.0}))
    rows, _ = compare_published(project.set(extends="peer-rank", **keys).study, metrics)
    judges = rows["cell"].str.partition("/")[0]
    same = ~judges.isin(judges if replicated is EVERYONE else replicated)
    assert replicated is EVERYONE or replicated <= set(judges)
    assert rows["status"].tolist() == ["differs" if s else "replication" for s in same]
    assert ("changes unparsed" in rows["note"][0]) == ("unparsed" in keys)


def test_saying_that_a_sample_is_no_replication_reruns_the_comparison(project):
    values = project.write("values.csv", [{"judge": "cheap", "metric": "coverage", "published": 1}])
    of_traces(project, traces(12), cheap=column("cheap")).set(sample=10)
    for said, status in (({}, "replication"), ({"replication": False}, "match")) * 2:
        graph = Graph(project.set(published={"path": values, **said}).study, project.work)
        assert Step("compare_published") in graph.stale
        project.run_jobs("compare")
        assert project.stored("comparison")["status"].tolist() == [status]


def compared(project, table):
    """The comparison, and its notes. The one system is also a judge."""
    judges = {"GPT-4": column("strong"), "Small": column("cheap")}
    of_traces(project, traces(40).assign(system="Small"), **judges)
    values = project.write("values.csv", f"judge,metric,subject,slice,probe,published\n{table}\n")
    project.run_jobs("compare", published=values)
    notes = project.work.read_stamp(Step("compare_published"))["notes"]
    return project.stored("comparison"), " ".join(notes)


def test_a_name_is_found_however_it_is_typed_and_a_pair_in_either_order(project):
    meant = {
        "gpt-4,Accuracy,,Overall,Baseline": "GPT-4/accuracy/overall",
        "GPT 4,False pass rate,,X,": "GPT-4/false_pass_rate/x",
        "GPT-4,score,small,,": "GPT-4/score/Small/overall",
        "GPT-4,cohen_kappa,Small,,": "GPT-4/cohen_kappa/Small/overall",
        "Small,cohen_kappa,GPT-4,,": "GPT-4/cohen_kappa/Small/overall",
        "Human,Cohen_Kappa,small,y,": "Small/cohen_kappa/human/y",
    }
    rows, notes = compared(project, "\n".join(f"{typed},-7" for typed in meant))
    assert rows["cell"].tolist() == list(meant.values()) and not notes
    assert set(rows["status"]) == {"differs"}
    ours = project.stored("metrics").set_index("cell")["value"]
    assert rows["recomputed"].tolist() == ours[rows["cell"]].tolist()


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("Small,acuracy,,,,1", "no metric 'acuracy', so 1 published value .* mean 'accuracy'"),
        ("big,ece,,,,1\nbig,brier,,,,1", "row 2: .* no judge 'big', so 2 published values"),
        ("Small,accuracy,,maths,,1", "no slice 'maths'"),
        ("Small,cohen_kappa,,,,1", "Did you mean 'Small/cohen_kappa/human/overall'"),
        # A system's score under a judge is not that judge's under the system.
        ("Small,score,GPT-4,,,1", "no subject 'GPT-4'"),
        ("SMALL,ece,,,,1\nSmall,ece,,,,1", "Did you mean 'Small/ece/overall'"),
        ("\n".join(f"j{n},ece,,,,1" for n in range(8)), "'j4'.* The same goes for 3 more"),
    ],
)
def test_a_value_with_no_cell_is_told_why(project, table, cause):
    rows, notes = compared(project, table)
    assert rows["status"][0] == "not_run" and re.search(cause, notes), notes


def test_a_papers_judge_that_the_study_leaves_out_needs_no_note(project):
    study = project.set(extends="peer-rank", only=["gpt4"]).study
    notes = " ".join(compare_published(study, as_table("metrics"))[1])
    assert "no judge 'gpt4'" in notes and "no judge 'gpt35'" not in notes


def test_percentages_with_no_sign_are_pointed_out(project):
    rows, notes = compared(project, "Small,coverage,,,,100.0\nGPT-4,coverage,,,,90")
    assert set(rows["status"]) == {"differs"}
    assert "1 published value would match in percent" in notes


def beside_accuracies(project, published, **values):
    cells = [f"{judge}/accuracy/overall" for judge in values]
    metrics = as_table("metrics", pd.DataFrame({"cell": cells, "value": values.values()}))
    study = of_traces(project, traces(4), j=column("human")).set(published=published).study
    return compare_published(study, metrics)


@pytest.mark.parametrize(
    ("stored", "shape", "published", "status"),
    [
        (0.8, "General", "0.8", "match"),
        (0.8, "0.000", "0.800", "differs"),
        (1, "#,##0.00;-#,##0.0000", "1.00", "differs"),
        (0.8, "0.0%", "0.800", "differs"),
        (0.8, '0.0"%"', "0.8", "match"),
        (0.8, "0.00%", "0.80", "differs"),
        (0.841, "0.00%", "0.841", "match"),
        (0.8412, "0.0", "0.8412", "match"),
        ("0.80", "@", "0.80", "differs"),
    ],
)
def test_a_workbooks_final_zeros_set_the_tolerance(project, stored, shape, published, status):
    book = openpyxl.Workbook()
    for row in (["judge", "metric", "published"], [], ["j", "accuracy", stored]):
        book.active.append(row)
    book.active["C3"].number_format = shape
    book.save(project.folder / "table.xlsx")
    rows, _ = beside_accuracies(project, "table.xlsx", j=0.8412)
    assert rows[["published", "status"]].to_numpy().tolist() == [[published, status]]


@pytest.mark.parametrize(
    ("ours", "source", "warned"), [(0.84, "T1", True), (0.8004, "T1", False), (0.84, "T2", False)]
)
def test_a_match_that_needs_a_lost_zero_is_warned_of(project, ours, source, warned):
    text = f"judge,metric,published,source\nj,accuracy,0.8,{source}\nk,accuracy,0.731,T1\n"
    text += "l,accuracy,7.5e-12,T2\n"
    rows, notes = beside_accuracies(
        project, project.write("table.csv", text), j=ours, k=0.731, l=7.5e-12
    )
    assert set(rows["status"]) == {"match"}
    assert ("j/accuracy/overall (0.8, but not 0.800)" in " ".join(notes)) == warned


def test_three_decimals_after_a_comma_are_read_where_they_cannot_be_thousands(project):
    table = project.write(
        "table.csv", "judge;metric;published\nj;accuracy;-0,840\nk;accuracy;0,840"
    )
    rows, _ = beside_accuracies(project, table, j=-0.8404, k=0.841)
    assert rows["status"].tolist() == ["match", "differs"]
    project.write("table.csv", "judge;metric;published\nj;accuracy;10,840")
    with pytest.raises(InputError, match="'10,840', which is not a number"):
        beside_accuracies(project, table, j=10.84)
