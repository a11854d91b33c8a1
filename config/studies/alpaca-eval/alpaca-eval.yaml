title: "AlpacaEval 2.0: win rates from a judge's probabilities"
description: >-
  Li et al., AlpacaEval: An Automatic Evaluator of Instruction-following Models, 2023. GPT-4 Turbo
  compared eight systems' answers to 805 instructions with its own, once each. There are no human
  labels. The leaderboard's win rate is the expected win rate here. The verdicts are the authors'
  (tatsu-lab/alpaca_eval), and the data is CC BY-NC 4.0: for non-commercial use only.
task: pairwise
answers:
  # One file's generator_2 is "example", so the folder names the system.
  path: &annotations download:results/{model}/*/annotations.json
  columns:
    item: hash(instruction)
    question: instruction
    category: dataset
    first: generator_1
    second: model
    first_answer: output_1
    second_answer: output_2
judges:
  weighted_alpaca_eval_gpt4_turbo:
    kind: recorded
    path: *annotations
    # preference runs from 1, for output_1, to 2, for output_2.
    columns:
      item: hash(instruction)
      first: generator_1
      second: model
      first_score: "`1.5`"
      second_score: preference
      probability: sum([preference, `-1`])
      reply: raw_completion || ''
    probability_of: second
    order_unknown: true
metrics: [expected_win_rate_standard_error, wins, losses, ties, battles]
# Each system met only the baseline, and in one order, so no verdict can contradict another.
skip_metrics: [ipi, tov, positional_agreement]
published: bundled:published/alpaca-eval.csv
downloads:
  repo: tatsu-lab/alpaca_eval
  commit: cd543a149df89434d8a54582c0151c0b945c3d20
  files:
    results/FuseChat-Gemma-2-9B-Instruct/weighted_alpaca_eval_gpt4_turbo/annotations.json:
      72945b6a549eadcd18940fee835343d62985fced144e5b7a2b69c79e120d3cab
    results/NullModel/weighted_alpaca_eval_gpt4_turbo/annotations.json:
      d8e6d6d8ad735b57149fe0d9cb307e095cdc8befee5f0a849e00d66912500be3
    results/alpaca-7b/weighted_alpaca_eval_gpt4_turbo/annotations.json:
      41047c654c6c5ddc0290fb207367e3f458d22692045eb41927eb64103a2cb764
    results/claude-2.1_concise/weighted_alpaca_eval_gpt4_turbo/annotations.json:
      3bcf3a505c224671226fa793b9c1282627e39b2441d1c2edd712472458974a73
    results/gpt-3.5-turbo-1106/weighted_alpaca_eval_gpt4_turbo/annotations.json:
      4558bed562144780dfcdd5ff55cafc17d76eea62eca143cfcc7ac5f3c154de10
    results/gpt-3.5-turbo-1106_concise/weighted_alpaca_eval_gpt4_turbo/annotations.json:
      87f84647d56b37e4e8c40a874ba33752f8e54f37ffcdfaab366775d84bf1adde
    results/gpt-3.5-turbo-1106_verbose/weighted_alpaca_eval_gpt4_turbo/annotations.json:
      7d04918cdcdfee001cb27255fe52acf7cc1d6b2afde651d129b87d0707c99d8a
    results/text_davinci_001/weighted_alpaca_eval_gpt4_turbo/annotations.json:
      8f0d04e5d31cca5aebe37d876fb798a6cf4b96fef655213c1fda03f8b4791130
