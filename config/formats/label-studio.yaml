# Label Studio's JSON export. An annotation is a vote, and a prediction a judge's verdict.
known_by: data && (annotations || completions || predictions || total_annotations != `null`)
texts: data
remark: >-
  Label Studio's usual export has only the ids of predictions. For those to be judges, make an export
  snapshot through its API, with serialization_options: {predictions: {only_id: false}}.

answers:
  columns: {item: id, question: data.question, answer: "not_null(data.answer, data)"}

labels:
  records:
    - (annotations || completions)[?!was_cancelled && !skipped]
    - &graded result[?contains(['choices', 'rating', 'number', 'pairwise'], type)]
  repeated: last
  columns:
    item: parent.parent.id
    rater: parent.completed_by.email || parent.completed_by.id || parent.completed_by
    criterion: from_name
    verdict: &chosen not_null(join(' + ', value.choices || `[]`) || value.rating, value.number, value.selected)

verdicts:
  # An export may hold only its predictions' ids.
  records: ["predictions[?result]", *graded]
  repeated: last
  columns:
    item: parent.parent.id
    judge: parent.model_version || 'prediction'
    criterion: from_name
    verdict: *chosen
