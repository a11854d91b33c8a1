# Arena-Hard's model_judgment/JUDGE/MODEL.jsonl, of version 0.1 or 2.0.
# The first game shows the baseline as A, and the second shows the model as A.
known_by: games && judge && model
remark: >-
  Win rates count each game once. Arena-Hard's own figure counts a strong preference three times,
  and drops a question that lacks either game.

answers:
  columns:
    item: &item uid || question_id
    category: category
    question: >-
      match(games[] | [?@] | [0] | user_prompt || prompt[-1].content,
      'User Prompt\|>\n(.*?)\s*<\|The Start of')
  stack:
    - system: &baseline baseline || 'baseline'
      answer: >-
        match(games[0] | user_prompt || prompt[-1].content, 'Start of Assistant A.s Answer\|>\n(.*?)\n<\|The End of')
        || match(games[1] | user_prompt || prompt[-1].content, 'Start of Assistant B.s Answer\|>\n(.*?)\n<\|The End of')
    - system: model
      answer: >-
        match(games[0] | user_prompt || prompt[-1].content, 'Start of Assistant B.s Answer\|>\n(.*?)\n<\|The End of')
        || match(games[1] | user_prompt || prompt[-1].content, 'Start of Assistant A.s Answer\|>\n(.*?)\n<\|The End of')

verdicts:
  repeated: last
  columns: {item: *item, judge: judge}
  stack:
    - first: *baseline
      second: model
      verdict: games[0].score
      reply: games[0] | judgment.answer || judgment
      status: games[0] | ((!@ || judgment == '$ERROR$') && 'error') || (!score && 'unparsed') || ''
    - first: model
      second: *baseline
      verdict: games[1].score
      reply: games[1] | judgment.answer || judgment
      status: games[1] | ((!@ || judgment == '$ERROR$') && 'error') || (!score && 'unparsed') || ''
  values:
    {A>>B: first, A>B: first, B<<A: first, B<A: first, A=B: tie, B=A: tie,
     B>>A: second, B>A: second, A<<B: second, A<B: second}
