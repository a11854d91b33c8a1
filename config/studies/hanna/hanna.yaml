title: "HANNA: language models rate stories"
description: >-
  Chhun, Suchanek and Clavel, Do Language Models Enjoy Their Own Stories? Prompting Large Language
  Models for Automatic Story Evaluation, TACL 2024. Four models, under four prompts each, and three
  crowd workers rated ten systems' stories for 96 writing prompts. The slices are the six criteria:
  relevance (RE), coherence (CH), empathy (EM), surprise (SU), engagement (EG) and complexity (CX).
  Overall pools them, which the paper does not. The ratings are the authors'
  (dig-team/hanna-benchmark-asg, MIT), and come without the stories or replies.
task: rating
scale: [1, 5]
off_scale: keep
dataset: hanna
judges:
  "Beluga-13B:1": {kind: recorded}
  "Beluga-13B:2": {kind: recorded}
  "Beluga-13B:3": {kind: recorded}
  "Beluga-13B:4": {kind: recorded}
  "Llama-13B:1": {kind: recorded}
  "Llama-13B:2": {kind: recorded}
  "Llama-13B:3": {kind: recorded}
  "Llama-13B:4": {kind: recorded}
  "Mistral-7B:1": {kind: recorded}
  "Mistral-7B:2": {kind: recorded}
  "Mistral-7B:3": {kind: recorded}
  "Mistral-7B:4": {kind: recorded}
  "ChatGPT:1": {kind: recorded}
  "ChatGPT:2": {kind: recorded}
  "ChatGPT:3": {kind: recorded}
  "ChatGPT:4": {kind: recorded}
averages:
  Avg: [RE, CH, EM, SU, EG, CX]
round_before_averaging: 2
metrics: [kendall_absolute, system_kendall_absolute]
# A judge's rating is a mean over several tries, and so no class.
skip_metrics: [majority_accuracy, macro_precision, macro_recall, macro_f1, cohen_kappa, js_distance, brier, ece, system_pearson]
published: bundled:published/hanna.csv
downloads:
  repo: dig-team/hanna-benchmark-asg
  commit: 282f27536a5d05ad4ce14298abcd70c45668fed2
  files:
    hanna_metric_scores_llm.csv:
      d0ce43f9b5cc12894f8b7bf3f7b4da06d19cdbea2c989dd3f173f2240dfee26d
