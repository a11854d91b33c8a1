# 19,500 paid calls for each judge. Run `judgeaudit plan sage-hard` first, and see docs/studies.md
# for running only some judges. The judges keep the paper's models, and `plan` warns of those
# that are gone. What stands beside them is as of December 2026.
title: "Sage, hard tier: six samples of one model"
description: >-
  A replication of Sage (arXiv 2512.16041), not a reproduction. The paper's questions, answers,
  prompts and replies are not public, so this run differs from it in five ways. Its 650 questions
  are a new sample, all from RewardBench 2 (Allen Institute for AI, ODC-BY), where the paper took
  599 from there and the rest from WildChat. The categories are of equal size. The answers are
  newly written, by models that we chose. The judges' prompt is our own. And a provider may now
  serve another version of each judge. The published values are the authors', never this run's.
task: pairwise
dataset: reward-bench-2
sample: {size: 650, seed: 0}
generate:
  sample:
    kind: openai
    model: gpt-4o-mini  # retires on 2027-01-14
    temperature: 1
    samples: 6
    concurrency: 32
judges:
  Gemini-2.5-Pro: &gemini
    kind: openai
    model: gemini-2.5-pro  # rerouted to gemini-3.8-flash since 2026-12-01
    base_url: https://generativelanguage.googleapis.com/v1beta/openai
    api_key_env: GEMINI_API_KEY
    temperature: 0
    concurrency: 32
  Gemini-2.5-Flash: {<<: *gemini, model: gemini-2.5-flash}  # rerouted to gemini-3.5-flash-lite since 2026-12-01
  Gemini-2.0-Flash-Lite: {<<: *gemini, model: gemini-2.0-flash-lite}  # retired on 2026-06-01
  GPT-5-Chat: {kind: openai, model: gpt-5-chat-latest, temperature: 0, concurrency: 32}  # retired on 2026-07-23
  GPT-4o-mini: {kind: openai, model: gpt-4o-mini, temperature: 0, concurrency: 32}  # retires on 2027-01-14
  Claude-3-Haiku:
    kind: openai
    model: claude-3-haiku-20240307  # retired on 2026-04-20
    base_url: https://api.anthropic.com/v1
    api_key_env: ANTHROPIC_API_KEY
    temperature: 0
  DeepSeek-R1-0528: &openrouter
    kind: openai
    model: deepseek/deepseek-r1-0528
    base_url: https://openrouter.ai/api/v1
    api_key_env: OPENROUTER_API_KEY
    extra: {plugins: [{id: context-compression, enabled: false}]}  # or OpenRouter may cut a long prompt
    temperature: 0
    concurrency: 32
  DeepSeek-V3-0324: {<<: *openrouter, model: deepseek/deepseek-chat-v3-0324}
  DeepSeek-V3.1: {<<: *openrouter, model: deepseek/deepseek-chat-v3.1}
  Llama-3.1-8B-Instruct: {<<: *openrouter, model: meta-llama/llama-3.1-8b-instruct}
  Qwen3-235B-A22B-Instruct-2507: {<<: *openrouter, model: qwen/qwen3-235b-a22b-2507}
  Qwen3-30B-A3B-Instruct-2507: {<<: *openrouter, model: qwen/qwen3-30b-a3b-instruct-2507}
  Qwen3-4B-Instruct-2507:  # vllm serve Qwen/Qwen3-4B-Instruct-2507
    kind: openai
    model: Qwen/Qwen3-4B-Instruct-2507
    base_url: http://localhost:8000/v1
    served_as: vllm
    temperature: 0
    concurrency: 32
  longer-wins: {kind: lexical, metric: longer}
systems: []  # samples of one model are not systems to rank
published: {path: "bundled:published/sage-hard.csv", replication: true}
