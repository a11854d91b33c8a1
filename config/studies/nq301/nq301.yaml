title: "NQ301: exact match, F1 and model judges against people"
description: >-
  Kamalloo et al., Evaluating Open-Domain Question Answering in the Era of Large Language Models,
  ACL 2023. People and three models rated 1,490 answers to 301 questions. The verdicts and human
  votes are the authors' (ehsk/OpenQA-eval, MIT).
task: correctness
dataset: nq301
judges:
  gpt-4: {kind: recorded}
  text-davinci-003: {kind: recorded}
  BEM: {kind: recorded}
  em: {kind: lexical, metric: exact_match}
  f1>=0.5: {kind: lexical, metric: token_f1, threshold: 0.5}
unparsed: incorrect
raters: [annotator1, annotator2]  # the third nearly always voted only to break a tie
slice_by: answer_type
pooled_scores: true
systems:
  - NQ301_text-davinci-003_zeroshot
  - NQ301_text-davinci-003_fewshot-n64
  - NQ_DPR
  - NQ_FiD
  - NQ_ANCE-plus_FiD
  - NQ_Rocketv2_FiD
  - NQ_Contriever_FiD
  - NQ_FiD-KD
  - NQ_GAR-plus_FiD
  - NQ_EviGen
  - NQ_EMDR2
  - NQ_R2D2
published: bundled:published/nq301.csv
