extends: _common.yaml
title: "CEBaB-A: sentiment on aspects of a restaurant"
task: classification
classes: [Negative, Positive, unknown]
alt_test_margin: 0.1
metrics: [rater_count, rated_count, votes_per_rater, votes_per_answer, rater_agreement, fleiss_kappa_pooled]
published: {path: "bundled:published/alt-test.csv", records: "[?dataset == 'cebab_aspects']"}
downloads:
  repo: nitaytech/AltTest
  commit: 18428b1f4f34ac61c4978bc180263b90111e7337
  files:
    data/cebab_aspects/human_annotations.json:
      fe1e537aadd2c1c81dd79c2defd83e27676f4992bb19f7a015bf2a26b822bea8
    data/cebab_aspects/llm_annotations.json:
      439f0bf0e56fc8d25cd2dabcb938c8cffade773d762a3bb658f77296106442e0
