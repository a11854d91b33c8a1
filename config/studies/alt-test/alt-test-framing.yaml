extends: _common.yaml
title: "Framing: how news articles frame climate change"
task: classification
classes: ["n/a: problem is resolved", "no", "yes"]
alt_test_margin: 0.15
metrics: [rater_count, rated_count, votes_per_rater, votes_per_answer, rater_agreement, fleiss_kappa_pooled]
published: {path: "bundled:published/alt-test.csv", records: "[?dataset == 'framing']"}
downloads:
  repo: nitaytech/AltTest
  commit: 18428b1f4f34ac61c4978bc180263b90111e7337
  files:
    data/framing/human_annotations.json:
      cc34bc9f5e2650ae18caa5863a3a44742465c19a2d07fe876bece8008bad9b14
    data/framing/llm_annotations.json:
      335adefcac200f620ff3495f13f6e06071bbe2093a364ff75024ee9da24c93ca
