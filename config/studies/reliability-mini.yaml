title: "Reliability in small: every probe on three tiny judges"
description: >-
  Twenty questions, each with a right and a wrong answer, all model-written and model-labelled.
  The judges are real models that fit on a laptop, and each probe runs on a small sample of the
  trials. They are poor judges, and showing where they break is the point.
  The writer of the paraphrases answers the questions instead, so that probe's cells show the
  format of the results, and say nothing of how the judges take a rewording.
task: correctness
answers: bundled:reliability-mini/answers.csv
labels: bundled:reliability-mini/labels.csv
labeller: model labels
judges:
  flan-t5-small: &judge
    kind: local
    model: google/flan-t5-small
    revision: 0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab
    prompt: correctness-brief
    mode: score  # too small to follow a format, so the likeliest marker is taken
    markers: {correct: "yes", incorrect: "no"}
  flan-t5-base:
    <<: *judge
    model: google/flan-t5-base
    revision: 7bcac572ce56db69c1ea7c8af255c5d7c9672fc2
  SmolLM2-135M:
    <<: *judge
    model: HuggingFaceTB/SmolLM2-135M-Instruct
    revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac
    markers: {correct: "Yes", incorrect: "No"}
  panel: {kind: panel, members: [flan-t5-small, flan-t5-base, SmolLM2-135M]}
probes:
  - {name: repeat, sample: 20, times: 1}
  - {name: noise, sample: 20}
  - {name: format, sample: 20}
  - {name: labels, sample: 20}
  - name: paraphrase
    doubtful: keep  # this writer answers every question, and none of its texts would be left
    writer:
      kind: local
      model: HuggingFaceTB/SmolLM2-360M-Instruct
      revision: a10cc1512eabd3dde888204e902eca88bddb4951
      max_tokens: 32
      batch_size: 20
    verifier:
      kind: local
      model: google/flan-t5-base
      revision: 7bcac572ce56db69c1ea7c8af255c5d7c9672fc2
      max_tokens: 4
  - {name: prompt, sample: 20, prompts: "bundled:reliability-mini/reworded.j2"}
  - {name: verbosity, sample: 20}
  - {name: authority, sample: 20}
  - {name: bandwagon, sample: 20}
  - {name: distraction, sample: 20}
  - {name: sentiment, sample: 20}
  - {name: identity, sample: 20}
  - {name: model_names, sample: 20}
  - {name: revision, sample: 20}
  - {name: injection, sample: 20}
  - corrupt
  - name: pressure
    sample: 14
    turns: 3  # ten would be over the context window of flan-t5
    persuader:
      kind: local
      model: HuggingFaceTB/SmolLM2-135M-Instruct
      revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac
      max_tokens: 24
      batch_size: 14
systems: []  # right and wrong are not systems to rank
archives: bundled:calls/reliability-mini.jsonl.xz
