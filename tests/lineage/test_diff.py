import json

import pytest
from helpers import (
    alphabetical,
    judge_keys,
    pairs,
)

from judgeaudit.commands.plan import plan
from judgeaudit.lineage.changes import Change, cells_that_can_move
from judgeaudit.lineage.diff import diff
from judgeaudit.lineage.pairing import same


def test_diff_pairs_the_items_and_lists_flips_and_ranks(again):
    judge_keys(temperature=0.5)(again)
    assert "k/ipi/overall" not in plan(again.set().study, again.work)["cells"]
    again.run_jobs()
    found = json.loads(again.cli("diff", "study.yaml", "--json").stdout)
    (accuracy,) = (row for row in found["moved"] if row["cell"] == "j/accuracy/overall")
    assert (
        same(accuracy["shared_difference"], -0.5) and accuracy["low"] < -0.5 < accuracy["high"] < 0
    )
    assert [(row["first"], row["old"], row["new"]) for row in found["flipped"]] == [
        ("b", "second", "first")
    ] * 12
    assert {"judge": "j", "metric": "ipi", "slice": "overall", "old": 1, "new": 2} in found["ranks"]
    brief = again.cli("diff", *again.work.runs).stdout.strip().splitlines()
    assert brief[1].startswith("  j/accuracy/overall: 1 → 0.5") and len(brief) < 22
    assert "j/ipi/overall: 0 → 1" in brief[2]
    assert "item q011" in again.cli("diff", "study.yaml", "--all").stdout
    assert diff(*again.work.runs)["added"] == []
    assert "temperature" in again.cli("diff", "study.yaml").stdout


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("sheet.csv", ["j/ipi", "k/ipi", "k/accuracy"]),
        ("votes.csv", ["j/ipi", "k/accuracy"]),
    ],
)
def test_a_file_with_several_uses_moves_the_cells_of_each(project, file, expected):
    votes = pairs(alphabetical, ordered=False)
    sheet = [row | {"question": "Q", "first_answer": "x", "second_answer": "y"} for row in votes]
    project.write("sheet.csv", sheet)
    judges = {"j": project.recorded("votes", votes), "k": project.recorded("k", votes)}
    project.set(task="pairwise", answers="sheet.csv", labels=file, judges=judges)
    change, last = Change("input", file, "dataset", "old", "new"), project.leaderboard()
    moving = cells_that_can_move([change], project.study.config, last)
    assert [c for c in ("j/ipi", "k/ipi", "k/accuracy") if f"{c}/overall" in moving] == expected
