import json
import shutil

import pytest
from helpers import cli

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
