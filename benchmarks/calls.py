"""Throughput, and CPU time against inspect_ai, on sage-hard with one simulated judge.

The server answers in 200 ms, and the prompts are about 2 kB.
"""

import argparse
import asyncio
import itertools
import json
import lzma
import shutil
import sys
import tempfile
import urllib.request
from pathlib import Path

import aiohttp
import pandas as pd
from common import CATEGORIES, JUDGEAUDIT, prose, simulated_server, timed, versions

INSPECT = """
import json, sys
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.solver import generate
samples = [Sample(prompt) for prompt in json.load(open("prompts.json"))]
(log,) = eval(
    Task(samples, solver=generate(cache=True)), model="openai-api/bench/judge",
    model_base_url=sys.argv[1], max_connections=64, log_realtime=False, log_samples=False,
    display="none",
)
assert log.status == "success"
"""


def arrivals(url):
    with urllib.request.urlopen(f"{url}/arrivals") as response:
        return json.load(response)


def write_study(folder, url, questions, in_flight, version=""):
    rows = [
        {"id": str(n), "prompt": prose(f"{subset} {n}", 250), "subset": subset}
        | {"chosen": ["x"], "rejected": ["y"], "models": ["m"]}
        for subset in CATEGORIES
        for n in range(200)
    ]
    pd.DataFrame(rows).to_parquet(folder / "rb2.parquet")
    model = {"kind": "openai", "base_url": url}
    study = {
        "extends": "sage-hard",
        "dataset": {"reader": "reward-bench-2", "files": "rb2.parquet"},
        "sample": questions,
        "generate": {"sample": model | {"model": "writer", "samples": 6, "concurrency": 256}},
        "judges": {
            "GPT-4o-mini": model | {"model": "judge", "concurrency": in_flight, "version": version}
        },
        "only": "GPT-4o-mini",
    }
    (folder / "study.yaml").write_text(json.dumps(study))


def show_rate(name, url, in_flight, delay):
    times = arrivals(url)
    rate, limit = len(times) / (times[-1] - times[0] + delay), in_flight / delay
    print(f"{in_flight} in flight, {name}: {rate:.0f}/s, {rate / limit:.2f} of the limit")


async def plain_aiohttp(url, calls, in_flight):
    """What this machine and server allow at most."""
    waiting, body = iter(range(calls)), json.dumps({"messages": prose(0, 2000)})

    async def work(session):
        for _ in waiting:
            async with session.post(f"{url}/chat/completions", data=body) as response:
                await response.json()

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        await asyncio.gather(*(work(session) for _ in range(in_flight)))


def throughput(folder, url, questions, delay):
    until = [*JUDGEAUDIT, "run", "study.yaml", "--", "--until"]
    with versions() as both:
        for in_flight, (name, environment) in itertools.product((64, 256), both.items()):
            write_study(folder, url, questions, in_flight, f"{name} {in_flight}")
            shutil.rmtree(folder / "work", ignore_errors=True)
            timed([*until, "list_trials"], folder, **environment)
            arrivals(url)
            timed([*until, "collect_replies"], folder, **environment)
            show_rate(name, url, in_flight, delay)
    asyncio.run(plain_aiohttp(url, questions * 30, 256))
    show_rate("plain aiohttp, storing nothing", url, 256, delay)


def against_inspect(folder, url, questions, delay):
    write_study(folder, url, questions, 64)
    timed([*JUDGEAUDIT, "run", "study.yaml", "--", "--until", "generate_answers"], folder)
    ours = []
    for _ in ("cold", "cached"):
        shutil.rmtree(folder / "work")
        ours.append(timed([*JUDGEAUDIT, "run", "study.yaml"], folder))
    timed([*JUDGEAUDIT, "cache", "export", "study.yaml", "calls.jsonl.xz"], folder)
    with lzma.open(folder / "calls.jsonl.xz") as lines:
        requests = [json.loads(line)["request"] for line in lines]
    prompts = [r["messages"][0]["content"] for r in requests if r["model"] == "judge"]
    (folder / "prompts.json").write_text(json.dumps(prompts))
    print(f"{len(prompts):,} prompts of {sum(map(len, prompts)) // len(prompts):,} bytes")
    private = {
        "BENCH_API_KEY": "none",
        "INSPECT_CACHE_DIR": str(folder),
        "XDG_DATA_HOME": str(folder),
    }
    for name, used in zip(("cold", "from cache"), ours, strict=True):
        arrivals(url)
        theirs = timed([sys.executable, "-c", INSPECT, url], folder, **private)
        print(
            f"{name}: {used.cpu:.1f} s of CPU against inspect_ai's {theirs.cpu:.1f} s "
            f"({len(arrivals(url)):,} calls), a ratio of {used.cpu / theirs.cpu:.3f}"
        )


if __name__ == "__main__":
    parts = {"throughput": throughput, "inspect": against_inspect}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=650)
    parser.add_argument("--delay", type=float, default=0.2, help="The server's, in seconds.")
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    for part in [arguments.only] if arguments.only else parts:
        with simulated_server(arguments.delay) as address, tempfile.TemporaryDirectory() as scratch:
            parts[part](Path(scratch), address, arguments.questions, arguments.delay)
