extends: _common.yaml
title: "10K Prompts: the quality of prompts"
task: rating
scale: [1, 5]
alt_test_margin: 0.15
metrics: [rater_count, rated_count, votes_per_rater, votes_per_answer, rater_distance, rater_pearson]
published: {path: "bundled:published/alt-test.csv", records: "[?dataset == '10k_prompts']"}
downloads:
  repo: nitaytech/AltTest
  commit: 18428b1f4f34ac61c4978bc180263b90111e7337
  files:
    data/10k_prompts/human_annotations.json:
      9380386323d5d82fd3be6b454497fa5fbcb59b5dfb061287fb3664e1f8a814b2
    data/10k_prompts/llm_annotations.json:
      31fba0fdb37d50159331b4fc38eb5fa1fb0c038188cbd122ea88c533afa22ab5
