# A JUDGE-BENCH data set. It holds people's votes, and each of its metrics is a criterion.
known_by: instances[0].annotations && annotations[0].metric
scale: annotations[].[worst, best][]
texts: instances[].instance

answers:
  records: instances
  columns: {item: id, question: "'(The task and the reply are one text.)'", answer: instance}

labels:
  records: [instances, annotations]
  columns:
    item: parent.id
    criterion: key
    # The mean and the majority are made from the votes, and are no further vote.
    verdict: individual_human_scores || not_null(majority_human, mean_human)
