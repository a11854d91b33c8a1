extends: _common.yaml
title: "SummEval: the quality of summaries"
task: rating
scale: [1, 5]
alt_test_margin: 0.2
metrics: [rater_count, rated_count, votes_per_rater, votes_per_answer, rater_distance, rater_pearson]
published: {path: "bundled:published/alt-test.csv", records: "[?dataset == 'summeval']"}
downloads:
  repo: nitaytech/AltTest
  commit: 18428b1f4f34ac61c4978bc180263b90111e7337
  files:
    data/summeval/human_annotations.json:
      2e641f502678ea8c7344ed137bca58a12525bfcf69bc068e580b236ce2b17519
    data/summeval/llm_annotations.json:
      a6200543db890e4691eca3620ad6f1627fc7a22fee5a0139bc9805e388fb1d90
