title: "Peer Rank: five models judge each other"
description: >-
  Li et al., PRD: Peer Rank and Discussion Improve Large Language Model based Evaluations, TMLR
  2024. Five models judge every ordered pair of their answers to 80 questions. The verdicts and
  human votes are the authors' (bcdnlp/PRD, MIT). The paper does not report IPI or TOV.
task: pairwise
dataset: peer-rank
judges:
  gpt4: {kind: recorded}
  gpt35: {kind: recorded}
  claude: {kind: recorded}
  bard: {kind: recorded}
  vicuna-13b: {kind: recorded}
  peer-weighted:
    kind: panel
    rule: peer_weighted
    members: [gpt4, gpt35, claude, bard, vicuna-13b]
label_rule: mean_sign
published: bundled:published/peer-rank.csv
