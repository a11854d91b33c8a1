title: "PandaLM: a small tuned judge against gpt-3.5-turbo"
description: >-
  Wang et al., PandaLM: An Automatic Evaluation Benchmark for LLM Instruction Tuning Optimization,
  ICLR 2024. Two judges and three raters saw 999 pairs over 170 questions, in one order. The
  verdicts and human votes are the authors' (WeOpenML/PandaLM, Apache-2.0).
task: pairwise
dataset: pandalm
judges:
  gpt-3.5-turbo: {kind: recorded}
  PandaLM-7B: {kind: recorded}
unparsed: tie
published: bundled:published/pandalm.csv
