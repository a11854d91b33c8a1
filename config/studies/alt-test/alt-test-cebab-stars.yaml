extends: _common.yaml
title: "CEBaB-S: a review's stars"
task: rating
scale: [1, 5]
alt_test_margin: 0.1
metrics: [rater_count, rated_count, votes_per_rater, votes_per_answer, rater_distance, rater_pearson]
published: {path: "bundled:published/alt-test.csv", records: "[?dataset == 'cebab_stars']"}
downloads:
  repo: nitaytech/AltTest
  commit: 18428b1f4f34ac61c4978bc180263b90111e7337
  files:
    data/cebab_stars/human_annotations.json:
      c8005bb4beebc0f61e30f66ae3ae225bddb691c68645c453a23363004da13dd0
    data/cebab_stars/llm_annotations.json:
      63b80b13cddad15f4accbc865332b38276cd4bf978ac0fec0e70cd8c6578a658
