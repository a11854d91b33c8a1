extends: _common.yaml
title: "MT-Bench: the better of two chats"
task: classification
classes: [model_a, model_b, tie]
alt_test_margin: 0.2
metrics: [rater_count, rated_count, votes_per_rater, votes_per_answer, rater_agreement, fleiss_kappa_pooled]
published: {path: "bundled:published/alt-test.csv", records: "[?dataset == 'mtbench']"}
downloads:
  repo: nitaytech/AltTest
  commit: 18428b1f4f34ac61c4978bc180263b90111e7337
  files:
    data/mtbench/human_annotations.json:
      b4435d1878cec02169b57050bf6b40585c9d3661a95f2be1a023dafb58b45f6d
    data/mtbench/llm_annotations.json:
      6c77d271a09f3cff2dcb05dda859358434e3c38e6141316b94d6feaff843e995
