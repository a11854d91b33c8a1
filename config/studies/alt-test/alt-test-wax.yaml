extends: _common.yaml
title: "WAX: the relation between two words"
task: classification
classes: [Action, Antonym, Category-Exemplar-Pairs, Common-Phrase, Emotion-Evaluation, Function,
  Has-Prerequisite, HasProperty, Location, Material-MadeOf, Members-of-the-same-Category,
  None-of-the-above, PartOf, Result-In, Synonym, Thematic, Time]
alt_test_margin: 0.1
metrics: [rater_count, rated_count, votes_per_rater, votes_per_answer, rater_agreement, fleiss_kappa_pooled]
published: {path: "bundled:published/alt-test.csv", records: "[?dataset == 'wax']"}
downloads:
  repo: nitaytech/AltTest
  commit: 18428b1f4f34ac61c4978bc180263b90111e7337
  files:
    data/wax/human_annotations.json:
      d92dbfa23a4dcc828d2f40325bfaf3605acedb9bf7f82ef985d449f94a1bcedc
    data/wax/llm_annotations.json:
      b5d5dfa2e58e17ab3c6f633f4554b46fb27d9bd6c8cf8abc6bb46814af6384af
