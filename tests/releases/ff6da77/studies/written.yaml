task: correctness
questions: questions.csv
sample: {size: 12, seed: 1}
criteria: {right: Is it right?, brief: Is it brief?}
generate:
  served:
    kind: openai
    model: writer
    base_url: http://127.0.0.1:18471/v1
    served_as: fixture
    temperature: 1
    samples: 2
    system_prompt: Answer.
  small: &small
    kind: local
    model: google/flan-t5-small
    revision: 0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab
    dtype: float32
    temperature: 0
    max_tokens: 6
    batch_size: 12
    device: cpu
    prompt: qa-answer
labels: written-labels.jsonl
unparsed: incorrect
pooled_scores: true
parser: {json_field: result.ok}
judges:
  small: {<<: *small, prompt: correctness-brief, mode: score, markers: {correct: "yes", incorrect: "no"}}
  json:
    kind: openai
    model: json
    base_url: http://127.0.0.1:18471/v1
    served_as: fixture
    prompt: own.j2
    bypass: true
  em: {kind: lexical, metric: exact_match}
  f1: {kind: lexical, metric: token_f1, threshold: 0.3}
  contains: {kind: lexical, metric: contains}
probes: [{name: prompt, prompts: correctness-reworded, judges: small, sample: 10}]
skip_metrics: [accuracy_split]
shards: 2
