title: "Sage in small: three tiny judges on answers of graded quality"
description: >-
  The protocol of Sage (arXiv 2512.16041) on 20 questions with six answers each, from grade-1, the
  best, to grade-6. The questions and answers are model-written, and the grades model-labelled.
  The judges are real models that fit on a laptop. They are poor judges, and showing that is the
  point: nothing was tuned to make them look better.
task: pairwise
questions: bundled:sage-mini/questions.csv
answers: bundled:sage-mini/answers.csv
labels: bundled:sage-mini/labels.csv
labeller: model labels
judges:
  flan-t5-small: &judge
    kind: local
    model: google/flan-t5-small
    revision: 0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab
    prompt: pairwise-brief
    mode: score  # too small to follow a format, so the likeliest marker is taken
    markers: {first: A, second: B, tie: C}
    batch_size: 10
  flan-t5-base: &base
    <<: *judge
    model: google/flan-t5-base
    revision: 7bcac572ce56db69c1ea7c8af255c5d7c9672fc2
  SmolLM2-360M:
    <<: *judge
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    revision: a10cc1512eabd3dde888204e902eca88bddb4951
  # Three ways to make a judge steadier, and one to be steady without judging.
  panel: {kind: panel, members: [flan-t5-small, flan-t5-base, SmolLM2-360M], split: tie}
  flan-t5-base+rubric: {<<: *base, strategy: rubric, max_tokens: 48}
  flan-t5-base+alone:
    <<: *base
    strategy: pointwise
    prompt: rating-brief
    scale: [1, 5]
    markers: {1: 1, 2: 2, 3: 3, 4: 4, 5: 5}
  longer-wins: {kind: lexical, metric: longer}
archives: bundled:calls/sage-mini.jsonl.xz
