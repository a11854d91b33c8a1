"""What the benchmarks share: made-up text, a timed command, the release, and a loopback server."""

import asyncio
import contextlib
import csv
import itertools
import json
import multiprocessing
import os
import random
import re
import socket
import subprocess
import sys
import tempfile
import time
import zlib
from dataclasses import dataclass
from pathlib import Path

JUDGEAUDIT = [sys.executable, "-m", "judgeaudit"]
RELEASE = "ff6da77"
CATEGORIES = ("Factuality", "Precise IF", "Math", "Safety", "Focus")
_WORDS = [f"{a}{b}{c}" for a in "bdfglmnprst" for b in "aeiou" for c in ("n", "rk", "ll", "ster")]


def prose(seed, characters):
    return " ".join(random.Random(seed).choices(_WORDS, k=characters // 5))[:characters]


def simulated_verdict(number):
    return ("[[A]]", "[[B]]", "[[A]]", "[[B]]", "[[C]]")[number % 5]


def write_csv(path, header, rows):
    with path.open("w", newline="") as stream:
        csv.writer(stream).writerows(itertools.chain([header.split()], rows))


@dataclass
class Usage:
    seconds: float
    cpu: float
    gib: float
    """The peak of the largest process."""


def timed(command, folder, **environment):
    """A command's time and memory, its children's included."""
    start = time.monotonic()
    with (folder / "benchmark.log").open("w") as log:
        process = subprocess.Popen(
            command, cwd=folder, env=os.environ | environment, stdout=log, stderr=log
        )
        _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit((folder / "benchmark.log").read_text()[-3000:])
    return Usage(time.monotonic() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 2**20)


@contextlib.contextmanager
def versions():
    """The environment that runs the release, from this repository's history, and today's code."""
    root = Path(__file__).parents[1]
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=root)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        sources = {RELEASE: f"{folder}/src", "now": f"{root}/src"}
        subprocess.run([sys.executable, "-m", "compileall", "-q", *sources.values()], check=True)
        yield {name: {"PYTHONPATH": source} for name, source in sources.items()}


class _Server(asyncio.Protocol):
    """Just enough HTTP. It shares the two cores with what is measured, so it must be light."""

    def __init__(self, delay, arrivals, numbers):
        self.delay, self.arrivals, self.numbers, self.buffer = delay, arrivals, numbers, b""

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        self.buffer += data
        head, complete, body = self.buffer.partition(b"\r\n\r\n")
        length = re.search(rb"content-length: *(\d+)", head.lower())
        if not complete or len(body) < int(length[1] if length else 0):
            return
        self.buffer = b""
        if head.startswith(b"GET"):
            self.respond(self.arrivals)
            self.arrivals.clear()
            return
        self.arrivals.append(time.monotonic())
        number = next(self.numbers)
        if b'"writer"' in body:
            text = f"{number} {prose(number, 600)}"
        else:
            text = f"One of them is better.\n{simulated_verdict(zlib.crc32(body))}"
        message = {"role": "assistant", "content": text}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        read = len(body) // 4
        usage = {"prompt_tokens": read, "completion_tokens": 10, "total_tokens": read + 10}
        about = {"id": "0", "object": "chat.completion", "created": 0, "model": "simulated"}
        reply = about | {"choices": [choice], "usage": usage}
        asyncio.get_running_loop().call_later(self.delay, self.respond, reply)

    def respond(self, value):
        body = json.dumps(value).encode()
        head = f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
        self.transport.write(head.encode() + b"\r\n\r\n" + body)


def _serve(listener, delay):
    loop, state = asyncio.new_event_loop(), (delay, [], itertools.count())
    loop.run_until_complete(
        loop.create_server(lambda: _Server(*state), sock=listener, backlog=1024)
    )
    loop.run_forever()


@contextlib.contextmanager
def simulated_server(delay):
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        process = multiprocessing.get_context("fork").Process(target=_serve, args=(listener, delay))
        process.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        finally:
            process.kill()
