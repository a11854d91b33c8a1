title: "The alternative annotator test: can a judge replace a rater?"
description: >-
  Calderon, Reichart and Dror, The Alternative Annotator Test for LLM-as-a-Judge, ACL 2025. Nine
  data sets were each labelled by 3 to 13 people and by four or six models. The labels and verdicts
  are those that the authors gathered (nitaytech/AltTest, which states no licence). They ask that
  each data set's own paper be cited. The paper's tenth data set is free text, and is left out.
studies:
  - alt-test-wax
  - alt-test-lgbteen
  - alt-test-mtbench
  - alt-test-framing
  - alt-test-cebab-aspects
  - alt-test-summeval
  - alt-test-10k-prompts
  - alt-test-cebab-stars
  - alt-test-lesion
