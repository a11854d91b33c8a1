# What the nine studies share. Each file maps a rater or a model to items, and those to labels.
description: >-
  One data set of Calderon, Reichart and Dror, The Alternative Annotator Test for LLM-as-a-Judge,
  ACL 2025. The labels and verdicts are those that the authors gathered (nitaytech/AltTest, which
  states no licence), and come without the texts or replies.
answers:
  path: &people download:data/*/human_annotations.json
  records: ["@", "@"]
  # An id starts with the text or image that it is about.
  columns: {item: key, group: "match(key, '^(.*?)__') || key", question: null, answer: null}
labels:
  path: *people
  records: ["@", "@"]
  columns: {item: key, rater: parent.key, verdict: value}
judges:
  gemini_flash: &model
    kind: recorded
    path: download:data/*/llm_annotations.json
    records: gemini_flash
    columns: {item: key, verdict: value}
  gemini_pro: {<<: *model, records: gemini_pro}
  gpt-4o: {<<: *model, records: '"gpt-4o"'}
  llama-31: {<<: *model, records: '"llama-31"'}
  gpt-4o-mini: {<<: *model, records: '"gpt-4o-mini"'}
  mistral-v03: {<<: *model, records: '"mistral-v03"'}
