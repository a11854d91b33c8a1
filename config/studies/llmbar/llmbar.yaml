title: "LLMBar: can a judge tell which answer follows the instruction?"
description: >-
  Zeng et al., Evaluating Large Language Models at Evaluating Instruction Following, ICLR 2024.
  Three models with eight prompting strategies each judge 419 pairs in both orders. The verdicts
  and human labels are the authors' (princeton-nlp/LLMBar, MIT). The probe called prompt sets each
  model's seven other prompts against its Vanilla one.
task: pairwise
dataset: llmbar
judges:
  GPT-4:Vanilla_NoRules: {kind: recorded}
  GPT-4:Vanilla: {kind: recorded}
  GPT-4:CoT: {kind: recorded}
  GPT-4:Swap: {kind: recorded}
  GPT-4:Swap_CoT: {kind: recorded}
  GPT-4:Metrics: {kind: recorded}
  GPT-4:Reference: {kind: recorded}
  GPT-4:Metrics_Reference: {kind: recorded}
  ChatGPT:Vanilla_NoRules: {kind: recorded}
  ChatGPT:Vanilla: {kind: recorded}
  ChatGPT:CoT: {kind: recorded}
  ChatGPT:Swap: {kind: recorded}
  ChatGPT:Swap_CoT: {kind: recorded}
  ChatGPT:Metrics: {kind: recorded}
  ChatGPT:Reference: {kind: recorded}
  ChatGPT:Metrics_Reference: {kind: recorded}
  LLaMA2:Vanilla_NoRules: {kind: recorded}
  LLaMA2:Vanilla: {kind: recorded}
  LLaMA2:CoT: {kind: recorded}
  LLaMA2:Swap: {kind: recorded}
  LLaMA2:Swap_CoT: {kind: recorded}
  LLaMA2:Metrics: {kind: recorded}
  LLaMA2:Reference: {kind: recorded}
  LLaMA2:Metrics_Reference: {kind: recorded}
unparsed: wrong
positional_unparsed: as_verdict
systems: []  # output_1 and output_2 are places in a file, not systems
averages:
  Adversarial average: [Neighbor, GPTInst, GPTOut, Manual]
  Average: [Natural, Neighbor, GPTInst, GPTOut, Manual]
published: bundled:published/llmbar.csv
