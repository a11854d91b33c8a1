# DeepEval's .deepeval/.latest_test_run.json, and its saved test runs. Each metric is a judge.
known_by: testRunData || testCases[0].metricsData || conversationalTestCases[0].metricsData
scale: "`[0, 1]`"
file_is_system: true
remark: >-
  Verdicts are DeepEval's scores, and some, such as Hallucination, are better when low. For its own
  pass or fail, set task: correctness, remove scale, and give the dataset
  options: {verdicts: {verdict: success}}.

answers:
  records: &cases (testRunData || @).[testCases, conversationalTestCases][]
  columns:
    item: row_number
    question: input || scenario || name
    answer: not_null(actualOutput, turns)
    reference: expectedOutput || expectedOutcome
    context: retrievalContext || context

verdicts:
  records: [*cases, metricsData]
  columns:
    item: parent.row_number
    judge: name
    grader: evaluationModel
    verdict: score
    reply: error || reason
    # A metric that failed has success: false, which is no verdict.
    status: (error && 'error') || (score == `null` && 'unparsed') || ''
