import json
import re
import shutil

import pytest
from helpers import cli, column, of_traces, traces

import judgeaudit


def test_a_results_folder_alone_is_enough(again, tmp_path, monkeypatch):
    monkeypatch.chdir(again.folder)
    whole = judgeaudit.explain("study.yaml", "j accuracy")
    assert set(whole.verdicts["reply"]) == {"Reasons.\n[[A]]", "Reasons.\n[[B]]"}
    for name in ("work", "cache"):
        shutil.rmtree(name)
    assert str(judgeaudit.explain("study.yaml", "j accuracy").details) == str(whole.details)

    monkeypatch.chdir(tmp_path)
    again.work.results.rename("mailed")
    shutil.rmtree(again.folder)
    assert str(judgeaudit.explain("mailed", "j accuracy").details) == str(whole.details)
    shown = cli(tmp_path, "explain", "mailed", "j accuracy", "--item", "q003").stdout
    assert "not in the store" in shown and "[[B]]" in shown and "Question 3?" in shown
    assert [path.name for path in tmp_path.iterdir()] == ["mailed"]


def test_a_folders_own_metric_is_never_imported(again):
    source = (
        "from judgeaudit import *\nm = Metric('m', 'M', '', each_judge, lambda s: s.per_item(1, 1))"
    )
    again.write("own.py", source)
    again.run_jobs(metrics=["own:m"])
    with pytest.raises(judgeaudit.InputError, match="name its study file"):
        judgeaudit.explain(again.work.results, "j/m/overall")
    assert (
        json.loads(again.cli("explain", "study.yaml", "j/m/overall", "--json").stdout)["value"] == 1
    )


def test_what_is_undefined_is_called_so_and_settings_show_what_was_given(project):
    table = traces(12).assign(category=["x"] * 11 + ["y"])
    table["strong"] = table["strong"].where(table["category"] == "x")
    of_traces(project, table, j=column("strong")).run_jobs(averages={"both": ["x", "y"]})
    asked = ["j/accuracy/both"], ["j/accuracy/overall", "--item", "t0011"], ["j/coverage/y"]
    shown = "".join(project.cli("explain", "study.yaml", *words).stdout for words in asked)
    assert not re.search(r"\bnan\b|\{\}|\(code \)", shown)
    assert "+ undefined) / 2 = undefined" in shown and "1 verdict on 1 item is used" in shown
    assert '"path": "traces.csv"' in " ".join(shown.split())


def test_an_item_outside_the_cell_is_not_taken_for_a_misspelling(project):
    table = traces(12)
    of_traces(project, table, cheap=column("cheap")).run_jobs()
    outside = table.loc[table["category"] == "y", "item"].iloc[0]
    arguments = "explain", "study.yaml", "cheap/accuracy/x", "--item"
    assert "is in the study" in project.cli(*arguments, outside, status=2).stderr
    assert "Did you mean" in project.cli(*arguments, "t000", status=2).stderr
