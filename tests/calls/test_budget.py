"""What a budget lets through, with prices that can be added up by hand."""

import asyncio
from pathlib import Path

import pytest

from judgeaudit.calls.budget import BudgetSpent, Spending
from judgeaudit.calls.endpoint import TYPICAL_REPLY_TOKENS, Endpoint
from judgeaudit.calls.store.reply import Reply
from judgeaudit.study.models import Budget, OpenAIModel

A_TOKEN_COSTS_1 = 1e6


def request(price, **keys):
    model = OpenAIModel(kind="openai", model="m", price=price, **keys)
    made = Endpoint("judges.j", model, Path()).request([{"role": "user", "content": "x" * 400}])
    assert made.input_tokens > 0
    return made


def fitting(spending, requests, in_batch=False):
    async def reserve():
        async with spending.reserve(requests, in_batch) as number:
            return number

    return asyncio.run(reserve())


@pytest.mark.parametrize("budget", [Budget(calls=17), Budget(cost=17)])
def test_shards_divide_what_earlier_stages_left(tmp_path, budget):
    call = request({"call": 1})
    for stage, shard, calls in ("generate", 0, 2), ("generate", 1, 3), ("judge", 0, 4):
        spending = Spending(budget, tmp_path, stage, (shard, 3))
        for _ in range(calls):
            spending.pay(call, Reply("Said"), False)
        spending.record()
    shards = [Spending(budget, tmp_path, "judge", (shard, 3)) for shard in range(3)]
    assert [fitting(spending, [call] * 20) for spending in shards] == [4, 4, 4]


def test_an_earlier_stage_that_overspent_leaves_nothing(tmp_path):
    (tmp_path / "generate.0.json").write_text('{"calls": 9, "cost": 9}')
    for budget, said in (Budget(calls=5), "5 calls"), (Budget(cost=5), "5 in cost"):
        with pytest.raises(BudgetSpent, match=rf"budget of {said}\.$"):
            fitting(Spending(budget, tmp_path, "judge", (0, 1)), [request({"call": 1})])


@pytest.mark.parametrize(("cost", "shards", "whose"), [(1.5, 1, "all"), (5, 3, "a shard's share")])
def test_a_call_that_no_run_could_afford_is_named(cost, shards, whose):
    spending = Spending(Budget(cost=cost), None, "judge", (0, shards))
    with pytest.raises(BudgetSpent, match=f"may cost 2, which is more than {whose} of it"):
        fitting(spending, [request({"call": 2})])
    enough = Spending(Budget(cost=2 * shards), None, "judge", (0, shards))
    assert fitting(enough, [request({"call": 2})]) == 1


def test_a_batch_that_is_still_out_holds_its_price():
    call, spending = request({"call": 0.1}), Spending(Budget(cost=0.7), None, "judge", (0, 1))
    with spending.owing([call] * 4):
        assert fitting(spending, [call] * 20, in_batch=True) == 3
    assert fitting(spending, [call] * 20, in_batch=True) == 7


def test_a_first_batch_allows_for_long_replies_and_later_ones_for_the_dearest():
    call = request({"output": A_TOKEN_COSTS_1})
    spending = Spending(Budget(cost=5000), None, "judge", (0, 1))
    # At half price: one typical reply of 300 tokens, and two of 4,000.
    assert fitting(spending, [call] * 20, in_batch=True) == 3
    for tokens in 1000, 200:
        spending.pay(call, Reply("Said", output_tokens=tokens), True)
    assert fitting(spending, [call] * 20, in_batch=True) == (5000 - 600) // 500


@pytest.mark.parametrize(
    ("reply", "keys", "tokens"),
    [
        (Reply("x" * 80, output_tokens=7), {}, 7),
        (Reply("x" * 80), {}, 20),
        (Reply("", output_tokens=0), {}, 0),
        (Reply(""), {}, TYPICAL_REPLY_TOKENS),
        (Reply(""), {"max_tokens": 900}, 900),
    ],
)
def test_tokens_that_the_server_did_not_count_are_guessed(reply, keys, tokens):
    call = request({"input": A_TOKEN_COSTS_1, "output": A_TOKEN_COSTS_1}, **keys)
    spending = Spending(Budget(), None, "judge", (0, 1))
    spending.pay(call, reply, False)
    assert spending.cost == pytest.approx(call.input_tokens + tokens)
