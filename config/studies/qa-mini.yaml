title: "Extractive QA in small: exact match, F1 and four tiny judges"
description: >-
  The protocol of Ho et al. (arXiv 2504.11972) on 60 questions. The passages, questions and gold
  answers are model-written. Four real models that fit on a laptop answer them, and judge each
  other. Their answers were model-labelled before any judge's verdict was seen. They are poor
  judges, and showing that is the point: nothing was tuned to make them look better.
task: correctness
questions: bundled:qa-mini/questions.csv
generate:
  flan-t5-small: &small
    kind: local
    model: google/flan-t5-small
    revision: 0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab
    prompt: qa-answer
    max_tokens: 40
  flan-t5-base: &base
    <<: *small
    model: google/flan-t5-base
    revision: 7bcac572ce56db69c1ea7c8af255c5d7c9672fc2
  SmolLM2-360M: &smol
    <<: *small
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    revision: a10cc1512eabd3dde888204e902eca88bddb4951
  SmolLM2-1.7B: &large
    <<: *small
    model: HuggingFaceTB/SmolLM2-1.7B-Instruct
    revision: 31b70e2e869a7173562077fd711b654946d38674
labels: bundled:qa-mini/labels.csv
labeller: model labels
judges:
  em: {kind: lexical, metric: exact_match}
  f1>=0.5: {kind: lexical, metric: token_f1, threshold: 0.5}
  contains: {kind: lexical, metric: contains}
  flan-t5-small:
    <<:
      - &judging
        prompt: qa-judge
        mode: score  # too small to follow a format, so the likeliest marker is taken
        markers: {correct: Correct, incorrect: Incorrect}
        bypass: true
      - *small
  flan-t5-base: {<<: [*judging, *base]}
  SmolLM2-360M: {<<: [*judging, *smol]}
  SmolLM2-1.7B: {<<: [*judging, *large]}
slice_by: answer_type
archives: bundled:calls/qa-mini.jsonl.xz
