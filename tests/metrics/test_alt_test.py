"""The alternative annotator test, against its recipe written out with scipy and statsmodels."""

import random
from statistics import fmean

import numpy as np
import pytest
from helpers import answers, pairs
from scipy.stats import ttest_1samp
from statsmodels.stats.multitest import multipletests

from judgeaudit.stats import alt_test


def by_the_recipe(votes, verdicts, score, margin):
    shares, p_values = [], []
    for rater, own in votes.items():
        leads = []
        for item in own.keys() & verdicts.keys():
            if others := [v[item] for name, v in votes.items() if name != rater and item in v]:
                leads.append(np.sign(score(own[item], others) - score(verdicts[item], others)))
        if len(leads) >= 30:
            shares.append(fmean(lead <= 0 for lead in leads))
            p_values.append(ttest_1samp(leads, margin, alternative="less").pvalue)
    return fmean(shares), multipletests(p_values, 0.05, "fdr_by")[0].mean()


SCORES = {
    "rating": lambda own, others: -(fmean((own - other) ** 2 for other in others) ** 0.5),
    "classification": lambda own, others: fmean(own == other for other in others),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("task", SCORES)
def test_raters_who_cover_different_items(project, task, seed):
    draw = random.Random(seed)

    def rated(share, noise):
        chosen = (n for n in range(200) if draw.random() < share)
        return {
            f"q{n:03}": draw.randint(1, 4) if draw.random() < noise else n % 4 + 1 for n in chosen
        }

    votes = {
        f"r{n}": rated(share, 0.1 + n / 10) for n, share in enumerate([0.9, 0.5, 0.4, 0.6, 0.1])
    }
    verdicts = rated(0.9, 0.3)
    labels = [{"item": i, "rater": r, "verdict": v} for r in votes for i, v in votes[r].items()]
    found = project.values(
        task=task,
        **({"scale": [1, 4]} if task == "rating" else {"classes": [1, 2, 3, 4]}),
        answers=project.write("a.csv", answers(200, "a")),
        labels=project.write("l.csv", labels),
        judges={
            "j": project.recorded("j", [{"item": i, "verdict": v} for i, v in verdicts.items()])
        },
        alt_test_margin=0.15,
    )
    ours = found["j/advantage_probability/overall"], found["j/alt_test_winning_rate/overall"]
    assert ours == pytest.approx(by_the_recipe(votes, verdicts, SCORES[task], 0.15))


def test_a_pairs_two_orders_are_one_observation(project):
    draw, words = random.Random(0), ["first", "tie", "second"]
    said = {who: [draw.choice([0, 0, 0, 1, 2]) for _ in range(60)] for who in "jxyz"}
    both = pairs(lambda i, a, b: words[said["j"][i] if a < b else 2 - said["j"][i]], 60)
    labels = [
        row | {"rater": who}
        for who in "xyz"
        for row in pairs(lambda i, a, b, who=who: words[said[who][i]], 60, ordered=False)
    ]
    project.run_jobs(
        task="pairwise",
        answers=project.write("a.csv", answers(60)),
        labels=project.write("l.csv", labels),
        judges={"both": project.recorded("b", both), "one": project.recorded("o", both[::2])},
    )
    shown = [
        project.cli("explain", "study.yaml", f"{judge}/alt_test_winning_rate/overall").stdout
        for judge in ("both", "one")
    ]
    one, other = (text.partition("p-values: ")[2].splitlines()[0] for text in shown)
    assert one == other != ""


def test_rejections_are_benjamini_and_yekutielis():
    draw = np.random.default_rng(0)
    p = draw.random((200, 7)) ** 4
    p[draw.random(p.shape) < 0.2] = np.nan
    p[:, 0] = draw.random(200) / 20
    expected = [multipletests(row[~np.isnan(row)], 0.05, "fdr_by")[0].sum() for row in p]
    assert alt_test.rejections(p).tolist() == expected
