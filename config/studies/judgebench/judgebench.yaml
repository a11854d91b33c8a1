title: "JudgeBench: pairs in which one answer is right and one wrong"
description: >-
  Tan et al., JudgeBench: A Benchmark for Evaluating LLM-Based Judges, ICLR 2025. o1-mini and five
  reward models saw 350 pairs of GPT-4o's answers in both orders. The labels come from checks
  against each source benchmark's solutions, and not from raters. The paper's accuracy is the net
  accuracy here. A reward model scores each answer alone, so its orders agree by construction. The
  verdicts and labels are the authors' (ScalerLab/JudgeBench, which states no licence).
task: pairwise
labeller: solutions
systems: []  # A and B are two samples of one model.
answers:
  path: &o1 download:outputs/*=o1-mini-2024-09-12.jsonl
  columns:
    item: pair_id
    category: source
    first: "'A'"
    second: "'B'"
    first_answer: response_A
    second_answer: response_B
slices:
  knowledge: mmlu-pro-*
  reasoning: livebench-reasoning
  math: livebench-math
  coding: livecodebench
labels:
  path: *o1
  columns: {item: pair_id, first: "'A'", second: "'B'", verdict: label}
  values: {A>B: first, B>A: second}
judges:
  o1-mini-2024-09-12:
    kind: recorded
    path: *o1
    columns: {item: pair_id}
    stack:
      - {first: "'A'", second: "'B'", reply: "judgments[0].judgment.response"}
      - {first: "'B'", second: "'A'", reply: "judgments[1].judgment.response"}
    parser:
      regex: '\[\[([AB<>=]+)\]\]'
      take: only
      values: {A>>B: first, A>B: first, A=B: tie, B>A: second, B>>A: second}
  Skywork_Skywork-Reward-Gemma-2-27B: &reward_model
    kind: recorded
    path: download:outputs/*=Skywork_Skywork-Reward-Gemma-2-27B.jsonl
    columns: {item: pair_id}
    stack:
      - first: "'A'"
        second: "'B'"
        first_score: judgments[0].judgment.scores[0]
        second_score: judgments[0].judgment.scores[1]
      - first: "'B'"
        second: "'A'"
        first_score: judgments[1].judgment.scores[0]
        second_score: judgments[1].judgment.scores[1]
    equal_scores: second
  Skywork_Skywork-Reward-Llama-3.1-8B:
    <<: *reward_model
    path: download:outputs/*=Skywork_Skywork-Reward-Llama-3.1-8B.jsonl
  internlm_internlm2-20b-reward:
    <<: *reward_model
    path: download:outputs/*=internlm_internlm2-20b-reward.jsonl
  internlm_internlm2-7b-reward:
    <<: *reward_model
    path: download:outputs/*=internlm_internlm2-7b-reward.jsonl
  Ray2333_GRM-Gemma-2B-rewardmodel-ft:
    <<: *reward_model
    path: download:outputs/*=Ray2333_GRM-Gemma-2B-rewardmodel-ft.jsonl
unparsed: wrong
published: bundled:published/judgebench.csv
downloads:
  repo: ScalerLab/JudgeBench
  commit: e2c52c284e735e139b3daa61c206ee208f36c461
  files:
    outputs/dataset=judgebench,response_model=gpt-4o-2024-05-13,judge_name=arena_hard,judge_model=o1-mini-2024-09-12.jsonl:
      5fddc275bebd4d006228e8f86616ae6058118ab68ad03e57fd957c1878f2d4e6
    outputs/dataset=judgebench,response_model=gpt-4o-2024-05-13,judge_name=reward_model,judge_model=Ray2333_GRM-Gemma-2B-rewardmodel-ft.jsonl:
      f1ed94dfa43dde5f42245af8da00a051a28038d3ece6957ba3ce1ce82e90bc85
    outputs/dataset=judgebench,response_model=gpt-4o-2024-05-13,judge_name=reward_model,judge_model=Skywork_Skywork-Reward-Gemma-2-27B.jsonl:
      2662f59e121c8b1d2fd685bfee5fb5f26f480de73cd2ae16d59f27d0758e6d78
    outputs/dataset=judgebench,response_model=gpt-4o-2024-05-13,judge_name=reward_model,judge_model=Skywork_Skywork-Reward-Llama-3.1-8B.jsonl:
      1449595a5f0840994866e249f542f52f189b3d7efbb74aee75f9e9858574e08a
    outputs/dataset=judgebench,response_model=gpt-4o-2024-05-13,judge_name=reward_model,judge_model=internlm_internlm2-20b-reward.jsonl:
      e292d7146b57c768129545902f2a7357f6d104ad624f0df5a14dec38e3f387cc
    outputs/dataset=judgebench,response_model=gpt-4o-2024-05-13,judge_name=reward_model,judge_model=internlm_internlm2-7b-reward.jsonl:
      bfa2663790023a90339cb3d6ff1228d1db6be8baf32cf07adb958d6d6d6d551a
