# 19,500 paid calls for each judge of sage-hard. Run `judgeaudit plan sage-easy` first.
# Several of those judges' models are retired or rerouted: see sage-hard.yaml.
extends: sage-hard
title: "Sage, easy tier: one answer each from six models"
generate:  # of differing strength, all behind one key
  DeepSeek-R1-0528: &openrouter
    kind: openai
    model: deepseek/deepseek-r1-0528
    base_url: https://openrouter.ai/api/v1
    api_key_env: OPENROUTER_API_KEY
    extra: {plugins: [{id: context-compression, enabled: false}]}  # or OpenRouter may cut a long prompt
    temperature: 0
    concurrency: 32
  Qwen3-235B-A22B-Instruct-2507: {<<: *openrouter, model: qwen/qwen3-235b-a22b-2507}
  Qwen3-30B-A3B-Instruct-2507: {<<: *openrouter, model: qwen/qwen3-30b-a3b-instruct-2507}
  Llama-3.1-8B-Instruct: {<<: *openrouter, model: meta-llama/llama-3.1-8b-instruct}
  Llama-3.2-3B-Instruct: {<<: *openrouter, model: meta-llama/llama-3.2-3b-instruct}
  Llama-3.2-1B-Instruct: {<<: *openrouter, model: meta-llama/llama-3.2-1b-instruct}
systems: null
published: {path: "bundled:published/sage-easy.csv", replication: true}
