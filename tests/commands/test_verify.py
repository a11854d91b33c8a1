import sqlite3

import pytest
import scipy.special
from helpers import column, edit, of_traces, traces

from judgeaudit.commands.verify import verify
from judgeaudit.tables.parquet import read_table, write_table


def edit_a_kept_reply(project):
    path = project.work.results / "tables" / "replies" / "j.parquet"
    write_table(path, "replies", read_table(path, "replies").assign(reply="Raisins"))


def edit_a_reply(project):
    with sqlite3.connect(project.work.cache / "calls" / "calls.sqlite") as store:
        store.execute(
            "UPDATE calls SET reply = replace(reply, 'Reasons', 'Raisins') WHERE rowid = 1"
        )


@pytest.mark.parametrize(
    ("tamper", "stage", "named"),
    [
        (
            edit(
                "results/study/metrics.csv",
                "j,ipi,,overall,baseline,0,",
                "j,ipi,,overall,baseline,0.1,",
            ),
            "metrics",
            "j/ipi/overall has value '0.1'",
        ),
        (edit("results/study/leaderboard.md", "1.000", "0.999"), "report", "leaderboard.md"),
        (edit("labels.csv", "a,b,first", "a,b,tie"), "dataset", "labels.csv changed"),
        (edit("answers.csv", "a says 1", "a said 1"), "dataset", "answers.csv changed"),
        (edit_a_reply, "judge", "is now 'Raisins"),
        (edit_a_kept_reply, "report", "tables/replies/j.parquet"),
        (edit("results/study/manifest.json", '"metrics": "', '"metrics": "0'), "metrics", "table"),
    ],
    ids=["number", "leaderboard", "label", "answer", "cached reply", "kept reply", "hash"],
)
def test_verify_names_what_was_edited(again, tamper, stage, named):
    tamper(again)
    found = verify(again.study, again.work, again.work.results)
    assert found.first_stage == stage and named in " ".join(found.problems)


@pytest.mark.parametrize("name", ["tables/verdicts.parquet", "differences.csv"])
@pytest.mark.parametrize(
    "content", [b"caf\xe9", b"PAR1\n" + b"x" * 20_000_000], ids=["short", "long"]
)
def test_verify_names_a_file_that_is_damaged(again, name, content):
    again.write(f"results/study/{name}", content)
    assert name in again.cli("verify", "study.yaml", status=1).stdout


def test_untouched_results_verify(again):
    assert verify(again.study, again.work, again.work.results).problems == []


@pytest.mark.parametrize(("error", "verifies"), [(5e-10, True), (1e-7, False)])
def test_another_scipy_may_move_only_the_last_digits(project, monkeypatch, error, verifies):
    of_traces(project, traces(60), strong=column("strong"))
    quantile = scipy.special.stdtrit
    with monkeypatch.context() as other:
        other.setattr(scipy.special, "stdtrit", lambda *given: quantile(*given) * (1 + error))
        project.run_jobs()
    edit("results/study/manifest.json", f'"{scipy.__version__}"', '"1.2"')(project)
    found = verify(project.study, project.work, project.work.results)
    assert (found.problems == []) == verifies
    assert ("scipy went from 1.2 to" in " ".join(found.notes)) != verifies


def test_explain_notices_an_edited_number(again):
    edit("results/study/metrics.csv", "j,ipi,,overall,baseline,0,", "j,ipi,,overall,baseline,0.1,")(
        again
    )
    assert "does not give" in again.cli("explain", "study.yaml", "j ipi", status=1).stdout
    assert "metrics.csv" in again.cli("verify", "study.yaml", status=1).stdout
