"""A local judge's calls per second in a run, beside plain batched transformers on its prompts."""

import datetime
import gzip
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import pandas as pd
import torch
from common import JUDGEAUDIT, prose, timed
from transformers import AutoModelForCausalLM, AutoTokenizer

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
ITEMS, BATCH, NEW_TOKENS, TRIES, AIM = 20, 8, 16, 3, 0.9


def ours(folder, mode):
    """The rate after the first batch, which waits for the model to load, and the prompts."""
    rows = [
        {"item": i, "question": prose(i, 40), "system": s, "answer": prose(f"{i}{s}", 80)}
        for i in range(ITEMS)
        for s in "ab"
    ]
    pd.DataFrame(rows).to_csv(folder / "answers.csv", index=False)
    judge = {"kind": "local", "model": MODEL, "mode": mode, "prompt": "pairwise-brief"}
    judge |= {"batch_size": BATCH, "max_tokens": NEW_TOKENS}
    study = {"task": "pairwise", "answers": "answers.csv", "judges": {"j": judge}}
    (folder / "study.yaml").write_text(json.dumps(study))
    timed([*JUDGEAUDIT, "run", "study.yaml"], folder)
    export = [*JUDGEAUDIT, "cache", "export", "study.yaml", "calls.jsonl.gz"]
    subprocess.run(export, cwd=folder, check=True, capture_output=True)
    with gzip.open(folder / "calls.jsonl.gz") as stream:
        calls = sorted((c for c in map(json.loads, stream) if "time" in c), key=lambda c: c["time"])
    first, last = (datetime.datetime.fromisoformat(calls[n]["time"]) for n in (BATCH - 1, -1))
    rate = (len(calls) - BATCH) / (last - first).total_seconds()
    return rate, [call["request"]["messages"] for call in calls]


def plain(model, tokenizer, chats, mode):
    ends = []
    for start in range(0, len(chats), BATCH):
        batch = tokenizer.apply_chat_template(
            chats[start : start + BATCH],
            add_generation_prompt=True,
            padding=True,
            return_tensors="pt",
        )
        with torch.inference_mode():
            if mode == "score":
                model(**batch, logits_to_keep=1, use_cache=False)
            else:
                model.generate(**batch, max_new_tokens=NEW_TOKENS, do_sample=False)
        ends.append(time.monotonic())
    return (len(chats) - BATCH) / (ends[-1] - ends[0])


if __name__ == "__main__":
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(MODEL, padding_side="left")
    for mode in ("generate", "score"):
        pairs = []
        for _ in range(TRIES):
            with tempfile.TemporaryDirectory() as temporary:
                rate, chats = ours(Path(temporary), mode)
            pairs.append((rate, plain(model, tokenizer, chats, mode)))
        rate, usual = map(statistics.median, zip(*pairs, strict=True))
        ratio = statistics.median(one / other for one, other in pairs)
        print(f"{mode}: {rate:.2f} calls/s, plain {usual:.2f}, ratio {ratio:.2f}, aim {AIM}")
