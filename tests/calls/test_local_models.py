"""Scoring and writing on tiny models with random weights, against one plain forward pass."""

import json
from pathlib import Path

import pytest

from judgeaudit.calls.endpoint import Endpoint
from judgeaudit.study.models import LocalModel

pytestmark = [pytest.mark.usefixtures("real_models"), pytest.mark.xdist_group("models")]
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SHAPES = {
    "llama": {},
    "gemma3_text": {"sliding_window": 4, "layer_types": ["sliding_attention", "full_attention"]},
    "lfm2": {"layer_types": ["conv", "full_attention"]},
    "qwen3_5_text": {"layer_types": ["linear_attention", "full_attention"]},
    "mamba": {},
}
CHATS = [
    [{"role": "user", "content": f"Which of these two is better, {ending}? Answer:"}]
    for ending in ("this or that", "the one on the left or the other one")
]


def tiny(folder, shape="llama", template=True, **generation):
    import torch
    import transformers

    from judgeaudit.calls.backends.hugging_face import Model

    tokenizer = transformers.AutoTokenizer.from_pretrained(SMOL)
    tokenizer.chat_template = tokenizer.chat_template if template is True else template
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "head_dim": 8}
    sizes |= {"num_attention_heads": 2, "num_key_value_heads": 2, "vocab_size": len(tokenizer)}
    config = transformers.AutoConfig.for_model(
        shape, initializer_range=0.3, **sizes, **SHAPES[shape]
    )
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(config)
    model.generation_config.update(**generation)
    for part in (model, tokenizer):
        part.save_pretrained(folder)
    spec = LocalModel(kind="local", model=str(folder), max_tokens=12)
    return Model(spec, Path()), Endpoint("m", spec, Path())


def next_token(model, chat, written=""):
    import torch

    tokens = torch.tensor([model._encode(chat) + model.tokenizer.encode(written)])
    chances = model.model(tokens).logits[0, -1].softmax(-1)
    return lambda text: chances[model.tokenizer.encode(text)].sum().item()


@pytest.mark.parametrize("shape", SHAPES)
def test_a_batch_is_scored_as_single_prompts_are(tmp_path, shape):
    model, endpoint = tiny(tmp_path, shape)
    replies = model.answer([endpoint.request(chat, labels=("A", "B")) for chat in CHATS])
    for chat, reply in zip(CHATS, replies, strict=True):
        p = next_token(model, chat)
        assert reply.probabilities["A"] == pytest.approx(p("A") / (p("A") + p("B")), abs=1e-4)


@pytest.mark.parametrize("template", [None, "{{ messages[0].content }}\nAssistant:"])
def test_a_label_after_a_word_counts_with_its_space(tmp_path, template):
    model, endpoint = tiny(tmp_path, template=template)
    (reply,) = model.answer([endpoint.request(CHATS[0], labels=("A", "B"))])
    p = next_token(model, CHATS[0])
    first, second = p("A") + p(" A"), p("B") + p(" B")
    assert reply.probabilities["A"] == pytest.approx(first / (first + second), abs=1e-4)


def test_a_label_that_begins_another_ends_with_any_of_the_models_endings(tmp_path):
    model, endpoint = tiny(tmp_path, eos_token_id=[0, 2])
    (reply,) = model.answer([endpoint.request(CHATS[0], labels=("1", "10"))])
    p = next_token(model, CHATS[0], "1")
    ends = p("<|endoftext|>") + p("<|im_end|>")
    assert reply.probabilities["1"] == pytest.approx(ends / (ends + p("0")), abs=1e-4)


def test_a_models_own_generation_settings_change_no_reply(tmp_path):
    def replies(name, **generation):
        model, endpoint = tiny(tmp_path / name, **generation)
        return model.answer([endpoint.request(chat) for chat in CHATS])

    own = {"repetition_penalty": 0.01, "no_repeat_ngram_size": 2, "do_sample": True, "top_k": 3}
    assert replies("plain") == replies("own", **own)
    assert (
        own.keys() <= json.loads((tmp_path / "own" / "generation_config.json").read_text()).keys()
    )
