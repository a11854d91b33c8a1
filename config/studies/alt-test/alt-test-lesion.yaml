extends: _common.yaml
title: "Lesion: features of skin lesions"
task: rating
scale: [0, 6]  # The paper says 1 to 6, and the files have zeros.
only: [gemini_flash, gemini_pro, gpt-4o, gpt-4o-mini]
alt_test_margin: 0.15
metrics: [rater_count, rated_count, votes_per_rater, votes_per_answer, rater_distance, rater_pearson]
published: {path: "bundled:published/alt-test.csv", records: "[?dataset == 'lesion']"}
downloads:
  repo: nitaytech/AltTest
  commit: 18428b1f4f34ac61c4978bc180263b90111e7337
  files:
    data/lesion/human_annotations.json:
      a3bd4a7213d57d6ead4d103ad19fffac0962ab7b5023fa0626cd7f0ac94b1b07
    data/lesion/llm_annotations.json:
      ac0f9d7e6483f1665a5e38a4c9c32e519dd228f1d1ae6a65c55ec222e474fb52
