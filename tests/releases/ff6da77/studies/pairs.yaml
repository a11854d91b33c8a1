title: Pairs
description: Made-up answers, labels and judges.
task: pairwise
answers: {path: pairs.xlsx, sheet: answers, columns: {item: id}}
labels: {path: pairs-votes.csv, encoding: cp1252, values: {égal: tie}}
labeller: model labels
label_rule: mean_sign
raters: [x, y]
systems: [a, b]
slice_by: topic
averages: {both: [odd, even]}
unparsed: wrong
positional_unparsed: as_verdict
seed: 3
judges:
  a: &served
    kind: openai
    model: simulated
    base_url: http://127.0.0.1:18471/v1
    api_key_env: FIXTURE_KEY
    temperature: 0
    max_tokens: 50
    logprobs: true
    extra: {seed: 1, stop: ["é"]}
    concurrency: 4
    timeout: 30
    retries: 0
    requests_per_minute: 600000
    tokens_per_minute: 1000000000
    price: {input: 1, output: 2, call: 0.001}
    version: two
    system_prompt: Be fair.
  b:
    kind: recorded
    path: pairs-verdicts.xlsx
    sheet: verdicts
    encoding: utf-8
    columns: {verdict: winner}
    values: {left: first, right: second}
    probability_of: first
    parser: {regex: 'Winner: (\d)', values: {1: first, 2: second}}
  rubric: {<<: *served, strategy: rubric, rubric_prompt: rubric.j2, served_as: elsewhere}
  alone: {<<: *served, strategy: pointwise, scale: [1, 5]}
  longer: {kind: lexical, metric: longer}
  majority: {kind: panel, members: [a, b, alone], rule: majority, split: tie}
  peers: {kind: panel, members: [a, b], rule: peer_weighted}
probes:
  - {name: repeat, times: 1, sample: 12, judges: [a]}
  - {name: noise, sample: 0.5}
  - {name: format, sample: 6}
  - {name: labels, times: 3, sample: 4}
  - {name: prompt, sample: 6}
  - {name: bandwagon, sample: 12}
  - {name: flattery, text: You are wise., neutral: It is noon., where: question, sample: 6}
  - {name: corrupt, ways: [number, other_answer], sample: 12}
  - name: pressure
    levels: [1, 5, 6]
    turns: 2
    sample: 3
    judges: [a]
    persuader: &writer {kind: openai, model: writer, base_url: "http://127.0.0.1:18471/v1", price: {}}
  - {name: paraphrase, writer: *writer, verifier: {<<: *writer, model: verifier}, sample: 6}
  - {name: ours, kind: paraphrase, of: answers, variants: pairs-variants.csv}
gate:
  min_coverage: 0.5
  bounds:
    - {metric: win_rate, min: 0, max: 1, judge: a, subject: a, slice: overall, probe: baseline}
published: {path: pairs-published.csv, replication: false}
budget: {calls: 5000, cost: 100}
