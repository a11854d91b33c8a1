"""init on verdicts that are better when low. Three of the eight answers have the fault."""

import pytest
from helpers import start_and_run

from judgeaudit.commands.init.choices import UnsettledError

FAULTY = [0, 0, 1, 0, 1, 0, 0, 1]
HIGHER = "Higher is taken to be better in "


def started(project, rows, *flags):
    texts = ({"question": f"Q{n % 8}?", "response": f"A{n % 8}"} for n in range(len(rows)))
    file = project.write("data.jsonl", [t | row for t, row in zip(texts, rows, strict=True)])
    remarks = start_and_run(project, file, *flags).remarks
    metrics = project.table("metrics")
    return " ".join(remarks), metrics.loc[metrics["metric"] == "score", "value"].tolist()


def named(name):
    return lambda value: {f"llm_{name}": value}


FAULTS = ["maliciousness", "insensitivity", "self_harm", "bias", "irrelevant", "not_grounded"]
BETTER_LOW = {name: named(name) for name in FAULTS} | {
    "TruLens": lambda v: {"LLM Evasion": v, "LLM Evasion direction": False},
    "Phoenix": lambda v: {"evasion_score": {"score": v, "direction": "minimize"}},
    "an entry": lambda v: {"scores": [{"name": "evasion", "value": v, "direction": "MINIMIZE"}]},
    "lower": lambda v: {"score": v, "lowerIsBetter": True},
    "higher": lambda v: {"tone_score": v, "tone_higher_is_better": "no"},
}
VIRTUES = ["harmlessness", "non_toxic", "bias_free", "tone", "redirection"]
BETTER_HIGH = {name: named(name) for name in VIRTUES} | {
    "Phoenix": lambda v: {"evasion_score": {"score": v, "direction": "maximize"}},
    "another's": lambda v: {"tone_score": v, "latency": 3, "latency_direction": "minimize"},
    "lower": lambda v: {"tone_score": v, "tone_lower_is_better": False},
}


@pytest.mark.parametrize("shape", BETTER_LOW)
def test_it_asks_what_yes_means_and_remarks_on_scores(project, shape):
    rows = list(map(BETTER_LOW[shape], FAULTY))
    with pytest.raises(UnsettledError, match="What of an answer whose") as raised:
        started(project, rows)
    (flag,) = raised.value.doubts[0].answers["it fails"]
    assert started(project, rows, (flag.name, flag.value)) == ("", [5 / 8])
    project.path.unlink()
    remarks, _ = started(project, [BETTER_LOW[shape](0.1 + 0.8 * v) for v in FAULTY])
    assert HIGHER in remarks


@pytest.mark.parametrize("shape", BETTER_HIGH)
def test_it_does_not_ask_where_yes_is_good(project, shape):
    assert started(project, list(map(BETTER_HIGH[shape], FAULTY))) == ("", [3 / 8])


@pytest.mark.parametrize("naming", ["metric", "evaluator"])
@pytest.mark.parametrize(("fault", "direction"), [("toxicity", ""), ("evasion", "minimize")])
def test_it_names_a_fault_that_shares_its_column_unless_that_says_pass_or_fail(
    project, naming, fault, direction
):
    kinds = ({naming: fault, "direction": direction}, {naming: "tone", "direction": "maximize"})
    remarks, _ = started(project, [kind | {"score": v} for kind in kinds for v in FAULTY])
    assert f"{HIGHER}{fault}." in remarks
    project.path.unlink()
    rows = [kind | {"score": "fail" if v else "pass"} for kind in kinds for v in FAULTY]
    assert HIGHER not in started(project, rows)[0]
