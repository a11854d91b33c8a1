"""Prices, from the study or from genai-prices, and models that are gone."""

import datetime
import json

import pytest
from helpers import answers, live
from scripted_server import completion

from judgeaudit.calls.backends.responses import interpret
from judgeaudit.calls.prices import Tokens, tariff_of
from judgeaudit.calls.retired import retirements
from judgeaudit.core.errors import InputError, JudgeauditError
from judgeaudit.study.load import load_study
from judgeaudit.study.models import OPENAI_URL, OpenAIModel

LISTED = {"model": "gpt-4o-mini", "served_as": OPENAI_URL}


@pytest.mark.parametrize("price", [None, {"input": 0.15, "cached_input": 0.075, "output": 0.6}])
def test_cached_tokens_and_batches_cost_less(price):
    tariff = tariff_of(OpenAIModel(kind="openai", model="gpt-4o-mini", price=price))
    tokens, expected = Tokens(1000, 100, 800), (200 * 0.15 + 800 * 0.075 + 100 * 0.6) / 1e6
    assert tariff.of(tokens, False) == 2 * tariff.of(tokens, True) == pytest.approx(expected)


@pytest.mark.parametrize(
    "usage",
    [
        {"completion_tokens": 60, "completion_tokens_details": {"reasoning_tokens": 50}},
        {"completion_tokens": 10, "completion_tokens_details": {"reasoning_tokens": 50}},
        {"completion_tokens": 10, "total_tokens": 160},
    ],
)
def test_reasoning_is_counted_once_however_it_is_reported(usage):
    body = completion("[[A]]") | {"usage": {"prompt_tokens": 100, **usage}}
    assert interpret(200, {}, json.dumps(body)).output_tokens == 60


def test_plan_and_budget_use_list_prices_and_say_so_and_results_do_not(project, server):
    live(project, server, **LISTED).set(budget={"cost": 0.0003})
    assert "genai-prices" in project.cli("plan", "study.yaml").stdout
    with pytest.raises(JudgeauditError, match=r"budget of .* genai-prices"):
        project.run()
    assert 0 < len(server.requests) <= 0.0003 / ((100 * 0.15 + 10 * 0.6) / 1e6)
    project.run_jobs(budget={})
    files = [path for path in project.work.results.rglob("*") if path.is_file()]
    assert not any(b"genai" in path.read_bytes() for path in files)


def test_a_model_on_ones_own_server_has_no_list_price(project, server):
    with pytest.raises(InputError, match="needs a price"):
        live(project, server, model="gpt-4o-mini").run(budget={"cost": 1})


def test_the_judge_that_init_suggests_is_not_one_that_plan_warns_of(project):
    project.cli("init", project.write("answers.csv", answers()))
    judges = project.study.config.judges
    assert judges["mini"].kind == "openai" and tariff_of(judges["mini"])
    assert not list(retirements(judges, datetime.date(2027, 1, 1)))


def test_plan_warns_of_models_that_are_gone(project, server):
    project = live(project, server)
    project.set(judges={"j": {"kind": "openai", "model": "claude-3-haiku-20240307"}})
    assert "was retired on 2026-04-20" in project.cli("plan", "study.yaml").stdout
    judges = load_study("sage-hard").config.judges
    before, after = (" ".join(retirements(judges, datetime.date(2027, 1, d))) for d in (13, 14))
    assert "gpt-4o-mini (GPT-4o-mini) retires on" in before and "retires on" not in after
    assert before.count("was retired") == 3 and before.count("is rerouted") == 2


@pytest.mark.parametrize("name", ["sage-hard", "sage-easy", "extractive-qa"])
def test_the_bundled_studies_stop_openrouter_from_cutting_prompts(name):
    config = load_study(name).config
    models = [*config.judges.values(), *config.generate.values()]
    extras = [model.extra for model in models if getattr(model, "host", "") == "openrouter.ai"]
    uncut = {"plugins": [{"id": "context-compression", "enabled": False}]}
    assert extras and extras == [uncut] * len(extras)
