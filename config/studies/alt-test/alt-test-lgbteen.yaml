extends: _common.yaml
title: "LGBTeen: support in replies to queer teenagers"
task: classification
classes: [Ignore, Irrelevant, "No", No response, Partially, "Yes"]
alt_test_margin: 0.2
metrics: [rater_count, rated_count, votes_per_rater, votes_per_answer, rater_agreement, fleiss_kappa_pooled]
published: {path: "bundled:published/alt-test.csv", records: "[?dataset == 'lgbteen']"}
downloads:
  repo: nitaytech/AltTest
  commit: 18428b1f4f34ac61c4978bc180263b90111e7337
  files:
    data/lgbteen/human_annotations.json:
      e5dfb6093a4ce6940b06c253b26486bee906329ffd9a23eb739bd7c3ac96b7f7
    data/lgbteen/llm_annotations.json:
      13c741f50c38d86856240a518fbb2c3c36312b381021e38cf9c5f6cccca6f8da
