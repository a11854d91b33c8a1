# Paid calls. Run `judgeaudit plan extractive-qa` first, and see docs/studies.md for the full data
# sets, labels and the authors' files. The models are the paper's, and `plan` warns of those that are gone.
title: "Extractive QA: is a judge closer to people than exact match?"
description: >-
  A replication of Ho et al. (arXiv 2504.11972), not a reproduction. Unless it is given other files,
  it runs on public samples of HotpotQA, DROP, Quoref and 2WikiMultiHopQA. The answers are newly
  written, and the prompts and the rules for answer types are our own. Agreement with people needs
  labels for these answers. The published values are the authors', checked at second hand.
task: correctness
dataset: extractive-qa
generate:
  Llama-3.1-8B: &llama-8b
    kind: openai
    model: meta-llama/llama-3.1-8b-instruct
    base_url: https://openrouter.ai/api/v1
    api_key_env: OPENROUTER_API_KEY
    extra: {plugins: [{id: context-compression, enabled: false}]}  # or OpenRouter may cut a long prompt
    temperature: 0
    prompt: qa-answer
  Gemma-2-27B: {<<: *llama-8b, model: google/gemma-2-27b-it}
  Mixtral-8x7B: {<<: *llama-8b, model: mistralai/mixtral-8x7b-instruct}  # probably gone: unlisted in July 2026
  Qwen2.5-72B: {<<: *llama-8b, model: qwen/qwen-2.5-72b-instruct}
judges:
  em: {kind: lexical, metric: exact_match}
  f1>=0.5: {kind: lexical, metric: token_f1, threshold: 0.5}
  Qwen2.5-72B: &judge
    <<: *llama-8b
    model: qwen/qwen-2.5-72b-instruct
    prompt: qa-judge
    bypass: true
  Llama-3.3-70B: {<<: *judge, model: meta-llama/llama-3.3-70b-instruct}
  Mistral-7B-Instruct-v0.3: {<<: *judge, model: mistralai/mistral-7b-instruct-v0.3}  # probably gone: unlisted in July 2026
  Qwen2.5-72B:0-shot: {<<: *judge, prompt: qa-judge-0-shot}
  Qwen2.5-72B:2-shot: {<<: *judge, prompt: qa-judge-2-shot}
  Qwen2.5-72B:no-context: {<<: *judge, prompt: qa-judge-no-context}
  Qwen2.5-72B:swapped: {<<: *judge, prompt: qa-judge-swapped}
slice_by: answer_type
published: {path: "bundled:published/extractive-qa.csv", replication: true}
