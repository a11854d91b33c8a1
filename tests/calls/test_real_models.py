"""A real chat-completions server, and real models in process."""

import json
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from helpers import answers

from judgeaudit.calls.endpoint import Endpoint
from judgeaudit.core.errors import JudgeauditError
from judgeaudit.study.models import LocalModel

SMOL, FLAN = "HuggingFaceTB/SmolLM2-135M-Instruct", "google/flan-t5-small"
pytestmark = [pytest.mark.usefixtures("real_models"), pytest.mark.xdist_group("models")]


@pytest.fixture
def real_server():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", SMOL, "--device", "cpu"]
    process = subprocess.Popen(
        [*command, "--host", "127.0.0.1", "--port", str(port), "--dtype", "float32"]
    )
    try:
        for _ in range(300):
            with socket.socket() as probe:
                if process.poll() is not None or probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(1)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.kill()
        process.wait()


def test_a_study_against_transformers_serve(project, real_server):
    judge = {"kind": "openai", "model": SMOL, "base_url": real_server, "concurrency": 1}
    judge |= {"prompt": "pairwise-brief", "max_tokens": 6, "temperature": 0, "logprobs": True}
    project.run(task="pairwise", answers=project.write("a.csv", answers(2)), judges={"j": judge})
    replies = project.table("replies")
    assert len(replies) == 4 and (replies["reply"] != "").all()
    assert "ignored" in project.notes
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
