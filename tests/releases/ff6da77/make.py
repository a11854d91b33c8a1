"""Makes this fixture with the release itself. Its data is made up, and its server simulated.

PYTHONPATH=CHECKOUT/src:CHECKOUT/tests python make.py    # CHECKOUT is at ff6da77
"""

import json
import math
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zlib
from http.server import HTTPServer
from pathlib import Path

import pandas as pd
from helpers import Project, answers, pairs
from scripted_server import ScriptedServer, completion, failure

HERE = Path(__file__).parent.absolute()
STUDIES = ("pairs", "written", "rated", "extended")


class OnFixedPort(ScriptedServer):
    def server_bind(self):
        self.server_address = "127.0.0.1", 18471
        HTTPServer.server_bind(self)


def script(body):
    prompt, lot = body["messages"][-1]["content"], zlib.crc32(json.dumps(body).encode())
    if body["model"] == "writer":
        return f"Put simply, {prompt.splitlines()[-1]}" if lot % 3 else "Paris"
    if body["model"] == "verifier":
        return "Yes."
    if body["model"] == "json":
        return json.dumps({"result": {"ok": [True, False, True, None][lot % 4]}})
    if lot % 23 < 3:
        too_long = failure(400, "Too long", "context_length_exceeded")
        return [completion("Half", "length"), completion("", "content_filter"), too_long][lot % 23]
    choices = "12345" if "Rate how well" in prompt else "XYZ" if "[[X]]" in prompt else "ABABCD"
    chosen = choices[lot % len(choices)]
    top = [{"token": t, "logprob": math.log(0.6 if t == chosen else 0.1)} for t in choices[:3]]
    tokens = [{"token": t, "logprob": -0.5, "top_logprobs": top} for t in ("So [[", chosen, "]]")]
    return completion(f"So [[{chosen}]]", logprobs={"content": tokens})


def write_inputs(project):
    rows = pd.DataFrame(answers(12, "ab", topic=lambda i: ("even", "odd")[i % 2]))
    rows["answer"] += [" – naïve" * (n % 3) for n in range(len(rows))]
    rows.rename(columns={"item": "id"}).to_excel(
        project.folder / "pairs.xlsx", sheet_name="answers", index=False
    )
    said = pd.DataFrame(pairs(lambda i, a, b: ("left", "right", "")[(i + (a < b)) % 3]))
    said = said.rename(columns={"verdict": "winner"}).assign(probability=0.7, reply="Winner: 2")
    said.to_excel(project.folder / "pairs-verdicts.xlsx", sheet_name="verdicts", index=False)
    votes = [
        row | {"rater": rater}
        for n, rater in enumerate("xyz", 1)
        for row in pairs(
            lambda i, *_, n=n: ("first", "second", "égal")[i // n % 3], 10, "ab", False
        )
    ]
    pd.DataFrame(votes).to_csv(project.folder / "pairs-votes.csv", encoding="cp1252", index=False)
    project.write("pairs-variants.csv", [{"item": "q000", "system": "a", "text": "Other words"}])
    project.write("pairs-published.csv", [{"judge": "a", "metric": "ipi", "published": "50%"}])
    asked = [
        {"item": f"w{n}", "question": f"Which city is number {n}?", "reference": "Paris"}
        | {"context": "Paris is a city.", "tone": "dry", "group": n // 2 if n < 2 else ""}
        for n in range(14)
    ]
    project.write("questions.csv", asked)
    labels = [
        {"item": f"w{n}", "system": s, "criterion": c, "verdict": ("correct", "incorrect")[n % 2]}
        for n in range(12)
        for s in ("served-1", "small")
        for c in ("right", "brief")
    ]
    project.write("written-labels.jsonl", labels)
    project.write("lines.txt", "".join(f"What is {'very ' * n}new?\n" for n in range(12)))


def anonymous(member):
    member.uname = member.gname = ""
    return member


with tempfile.TemporaryDirectory() as scratch, OnFixedPort() as server:
    server.script, project = script, Project(Path(scratch, "user"))
    shutil.copytree(HERE / "studies", project.folder, dirs_exist_ok=True)
    write_inputs(project)
    project.cli("run", *(f"{study}.yaml" for study in STUDIES))
    project.cli("cache", "export", "written.yaml", "written.jsonl.xz")
    project.cli("bundle", "rated.yaml", "rated.zip")
    for study in STUDIES:
        shutil.copytree(
            project.folder / "results" / study,
            project.folder / "expected" / study,
            ignore=lambda _, names: [name for name in names if not name.endswith(".csv")],
        )
    command = [sys.executable, HERE / "public_names.py"]
    project.write("expected/public.json", subprocess.check_output(command, cwd=project.folder))
    for name, arguments in {
        "explain": ("explain", "pairs.yaml", "majority/accuracy/overall", "--json"),
        "explain-item": ("explain", "pairs.yaml", "a/tov/overall", "--item", "q001", "--json"),
        "plan": ("plan", "pairs.yaml", "--json"),
    }.items():
        project.write(f"expected/{name}.json", project.cli(*arguments).stdout)
    shutil.copy(Path(sys.modules["helpers"].ROOT, "config/study.schema.json"), project.folder)
    files = [path.name for path in project.folder.glob("[!._]*.*")]
    with tarfile.open(HERE / "stored.tar.xz", "w:xz") as stored:
        for name in (*sorted(files), "cache/calls/calls.sqlite", "results/pairs", "expected"):
            if not (HERE / "studies" / name).exists():
                stored.add(project.folder / name, name, filter=anonymous)
