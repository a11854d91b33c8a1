"""A gateway that keeps replies must not make a judge look stable."""

import itertools
import json

import pytest
from helpers import live, stored
from scripted_server import completion

from judgeaudit.core.errors import JudgeauditError

LITELLM = {"x-litellm-cache-key": "0a1b"}
REPEAT = {"name": "repeat", "times": 1}


def behind_a_cache(server, replies, hit=LITELLM, takes_bypass=True):
    kept = {}

    def script(body):
        prompt = json.dumps(body["messages"])
        if prompt in kept and not (takes_bypass and body.get("cache") == {"no-cache": True}):
            return 200, kept[prompt], hit
        kept[prompt] = next(replies)
        return kept[prompt]

    server.script = script


def numbered():
    return (completion(f"Reply {n}.\n[[A]]") for n in itertools.count())


@pytest.mark.parametrize("concurrency", [1, 8])
def test_every_repeat_is_a_new_reply(project, server, concurrency):
    behind_a_cache(server, numbered())
    live(project, server, 30, concurrency=concurrency).run(probes=[REPEAT])
    assert len(set(stored(project))) == len(stored(project)) == 120
    assert len(server.requests) <= 120 + concurrency


def test_a_first_call_takes_the_gateways_reply_unless_it_starts_afresh(project, server):
    behind_a_cache(server, numbered())
    live(project, server, 2).run()
    live(project, server, 2, served_as="elsewhere").run()
    assert (len(stored(project)), len(set(stored(project)))) == (8, 4)
    assert not any("cache" in body for body in server.requests)
    live(project, server, 2, version="2").run()
    assert (len(stored(project)), len(set(stored(project)))) == (12, 8)


def test_a_failure_that_the_gateway_kept_is_tried_anew(project, server):
    failed = completion("So [[B]]", provider_specific_fields={"native_finish_reason": "error"})
    behind_a_cache(server, itertools.chain([failed], numbered()))
    live(project, server, 1, concurrency=1, retries=1).run()
    assert project.table("verdicts")["value"].tolist() == [1, 1]


@pytest.mark.parametrize(
    "hit",
    [
        LITELLM,
        {"X-Portkey-Cache-Status": "SEMANTIC HIT"},
        {"cf-aig-cache-status": "HIT"},
        {"Helicone-Cache": "HIT"},
        {"X-Cache-Status": "HIT"},
        {"X-Cache": "TCP_HIT from edge"},
        {"Cache-Status": "edge; hit; ttl=30"},
    ],
)
def test_a_cache_that_cannot_be_passed_stops_repeats_and_no_copy_is_stored(project, server, hit):
    behind_a_cache(server, numbered(), hit, takes_bypass=False)
    live(project, server, 3).run()
    with pytest.raises(JudgeauditError, match="answered from its own cache"):
        project.run(probes=[REPEAT])
    assert len(stored(project)) == 6


def test_neither_a_miss_nor_a_cached_prompt_is_a_hit(project, server):
    marks = {"cf-aig-cache-status": "MISS", "X-Cache-Hits": "0", "X-Prompt-Cache": "HIT"}
    server.script = lambda body: (200, completion("[[A]]"), marks)
    live(project, server, 2).run(probes=[REPEAT])
    assert len(server.requests) == len(stored(project)) == 8
