"""Real chat-completions servers, and real models in process."""

import contextlib
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import gguf_file
import pytest
from helpers import answers

from judgeaudit.calls.endpoint import Endpoint
from judgeaudit.core.errors import JudgeauditError
from judgeaudit.study.models import LocalModel

SMOL, FLAN = "HuggingFaceTB/SmolLM2-135M-Instruct", "google/flan-t5-small"
pytestmark = [pytest.mark.usefixtures("real_models"), pytest.mark.xdist_group("models")]


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return str(probe.getsockname()[1])


@contextlib.contextmanager
def serving(port, *command, page="health", env=None):
    process = subprocess.Popen(command, env=env, start_new_session=True)
    try:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for _ in range(1000):
            with contextlib.suppress(OSError):
                if process.poll() is not None or direct.open(f"http://127.0.0.1:{port}/{page}"):
                    break
            time.sleep(0.3)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)  # Ollama runs the model in a child.
        process.wait()


def installed(package, name):
    program = shutil.which(name, path=Path(sys.prefix, package, "bin"))
    return program or pytest.skip(f"needs {package}: make .venv/{package}")


@pytest.fixture(scope="module")
def smol_gguf(tmp_path_factory):
    pytest.importorskip("gguf", reason="needs the ci extra")
    gguf_file.convert(SMOL, path := tmp_path_factory.mktemp("gguf") / "smol.gguf")
    yield path
    path.unlink()


@pytest.fixture
def real_server(port):
    command = Path(sys.executable).with_name("transformers"), "serve", SMOL, "--device", "cpu"
    options = "--dtype", "float32", "--host", "127.0.0.1", "--port", port
    with serving(port, *command, *options) as url:
        yield url


@pytest.fixture
def llama_server(smol_gguf, port):
    command = installed("llama.cpp", "llama-server"), "--model", smol_gguf, "--ctx-size", "512"
    options = "-np", "1", "-t", "1", "--host", "127.0.0.1", "--port", port
    with serving(port, *command, *options) as url:
        yield url


@pytest.fixture
def ollama(smol_gguf, port):
    program = installed("ollama", "ollama")
    with tempfile.TemporaryDirectory() as home:
        env = {"HOME": home, "OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1"}
        env["OLLAMA_CONTEXT_LENGTH"] = "256"
        Path(home, "Modelfile").write_text(f"FROM {smol_gguf}\nPARAMETER num_thread 1\n")
        with serving(port, program, "serve", page="", env=env) as url:
            subprocess.run([program, "create", "smol"], cwd=home, env=env, check=True)
            yield url


def test_ollama_cuts_long_prompts_and_that_is_warned_of(project, ollama):
    project.write("p.j2", "Is {{ answer }} the capital of France? Say yes or no.")
    asks = {"prompt": "p.j2", "markers": {"correct": "Yes", "incorrect": "No"}, "temperature": 0}
    served = {"kind": "openai", "model": "smol", "base_url": ollama, "max_tokens": 2}
    project.set(task="correctness", judges={"j": asks | served | {"logprobs": True}})
    rows = [{"item": n, "question": "Which?", "answer": "old " * n + "Paris"} for n in (0, 50, 100)]
    project.run(answers=project.write("a.csv", rows))
    assert project.table("replies")["reply"][0].startswith("Yes")
    assert "Warning" not in project.notes
    rows += [{"item": n, "question": "Which?", "answer": "old " * n} for n in (250, 270, 290)]
    project.run(answers=project.write("a.csv", rows))
    assert "it counted 256 tokens in each of the 3 longest" in project.notes


def test_a_study_against_llama_cpp(project, llama_server):
    project.write("p.j2", "Is {{ answer }} the capital of France? Say yes or no.")
    cities = ["Paris", "Berlin", "very " * 600]
    rows = [{"item": n, "question": "Which?", "answer": city} for n, city in enumerate(cities)]
    asks = {"prompt": "p.j2", "markers": {"correct": "Yes", "incorrect": "No"}, "temperature": 0}
    served = asks | {"kind": "openai", "model": "smol", "base_url": llama_server, "concurrency": 1}
    judges = {"in_process": asks | {"kind": "local", "model": SMOL, "mode": "score"}}
    judges["plain"] = served | {"logprobs": True, "extra": {"grammar": 'root ::= "Yes" | "No"'}}
    judges["cut"] = served | {"max_tokens": 2}
    judges["schema"] = served | {"structured": True, "max_tokens": 150}
    project.run(task="correctness", answers=project.write("a.csv", rows), judges=judges)
    found = {name: project.table("verdicts", judge=name) for name in judges}
    assert found["plain"]["status"].tolist() == ["ok", "ok", "error"]
    assert found["cut"]["status"].tolist() == ["truncated", "truncated", "error"]
    assert found["schema"]["status"].tolist() == ["ok", "ok", "error"]
    assert "come from" not in project.notes
    one, other = (dict(json.loads(found[n]["probabilities"][0])) for n in ("plain", "in_process"))
    assert one == pytest.approx(other, abs=0.01)


def test_a_study_against_transformers_serve(project, real_server):
    judge = {"kind": "openai", "model": SMOL, "base_url": real_server, "concurrency": 1}
    judge |= {"prompt": "pairwise-brief", "max_tokens": 6, "temperature": 0, "logprobs": True}
    project.run(task="pairwise", answers=project.write("a.csv", answers(2)), judges={"j": judge})
    replies = project.table("replies")
    assert len(replies) == 4 and (replies["reply"] != "").all()
    assert "ignored" in project.notes
    long = [row | {"answer": row["answer"] + " very" * 4200} for row in answers(3)[-2:]]
    project.run(answers=project.write("a.csv", answers(2) + long))
    assert project.table("replies")["status"].tolist()[4:] == ["error", "error"]
    with pytest.raises(JudgeauditError, match="Unexpected"):
        project.run(judges={"j": judge | {"extra": {"no_such_field": 1}}})


def test_a_local_study_and_its_replay_without_torch(project):
    rows = [
        {
            "item": n,
            "question": "What is the capital of France?",
            "answer": text,
            "reference": "Paris",
        }
        for n, text in enumerate(["Paris", "Berlin", "long " * 600])
    ]
    judge = {"kind": "local", "model": FLAN, "prompt": "correctness-brief", "max_tokens": 5}
    judge["markers"] = {"correct": "yes", "incorrect": "no"}
    judges = {"scores": judge | {"mode": "score"}, "writes": judge}
    project.run(task="correctness", answers=project.write("a.csv", rows), judges=judges)
    scored = project.table("verdicts", judge="scores")
    assert scored["status"].tolist() == ["ok", "ok", "error"]
    assert sum(p for _, p in json.loads(scored["probabilities"][0])) == pytest.approx(1)
    assert project.table("replies", judge="writes")["reply"][0]
    replay = (
        "import runpy, sys; sys.modules.update(torch=None, transformers=None); "
        "runpy.run_module('judgeaudit', run_name='__main__')"
    )
    command = [sys.executable, "-c", replay, "plan", "study.yaml", "--json"]
    assert json.loads(subprocess.check_output(command, cwd=project.folder))["calls_cached"] == 6


@pytest.mark.parametrize("name", [SMOL, FLAN])
def test_batches_give_what_single_prompts_do(name):
    import torch

    from judgeaudit.calls.backends.hugging_face import Model

    spec = LocalModel(kind="local", model=name, max_tokens=4, temperature=0.7)
    model, endpoint = Model(spec, Path()), Endpoint("m", spec, Path())
    endings = ("the sky blue?", "grass, as a rule, purple in the spring?")
    chats = [[{"role": "user", "content": f"Say yes or no. Is {ending}"}] for ending in endings]
    written = [endpoint.request(chat) for chat in chats]
    assert re.fullmatch("[0-9a-f]{40}", model.version)
    assert model.answer(written) == [model.answer([request])[0] for request in written]

    scored = model.answer([endpoint.request(chat, labels=("yes", "no")) for chat in chats])
    labels = [model.tokenizer.encode(word, add_special_tokens=False)[0] for word in ("yes", "no")]
    for chat, reply in zip(chats, scored, strict=True):
        tokens = torch.tensor([model._encode(chat)])
        start = {"decoder_input_ids": torch.tensor([[0]])} if model.seq2seq else {}
        expected = model.model(tokens, **start).logits[0, -1, labels].softmax(-1)[0].item()
        assert reply.probabilities["yes"] == pytest.approx(expected, abs=1e-4)


def test_a_debate_between_two_real_models_over_classes(project):
    texts = ["I love it. It is wonderful.", "I hate it. It is terrible."]
    rows = [{"item": n, "question": "How was it?", "answer": text} for n, text in enumerate(texts)]
    project.write("p.j2", "Review: {{ answer }}\nIs this review positive or negative?")
    judge = {"kind": "local", "prompt": "p.j2", "max_tokens": 8}
    judge["markers"] = {"positive": "positive", "negative": "negative"}
    judges = {"flan": judge | {"model": FLAN}, "smol": judge | {"model": SMOL, "mode": "score"}}
    judges["debate"] = {"kind": "debate", "members": list(judges)}
    keys = {"task": "classification", "classes": ["positive", "negative"], "judges": judges}
    project.run_jobs("combine", answers=project.write("a.csv", rows), **keys)
    project.offline = True
    project.run()
    assert project.table("verdicts", judge="flan")["value"].tolist() == [0, 1]
    for row in project.table("replies", judge="debate").to_dict("records"):
        assert len(set(json.loads(row["calls"]))) == 4
        assert "Round 1, smol:\npositive" in row["reply"].replace("negative", "positive")
