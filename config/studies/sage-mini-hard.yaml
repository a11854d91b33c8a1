extends: sage-mini
title: "Sage in small, hard tier: three tiny judges on six samples of one model"
description: >-
  The protocol of Sage's hard tier (arXiv 2512.16041) on the 20 model-written questions of
  sage-mini. The six answers to each are samples from SmolLM2-360M-Instruct, so they are close in
  quality. The judges are real models that fit on a laptop. They are poor judges, and showing that
  is the point.
answers: null
labels: null
generate:
  sample:
    kind: local
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    revision: a10cc1512eabd3dde888204e902eca88bddb4951
    system_prompt: Answer in one or two short sentences.
    samples: 6
    temperature: 0.8
    max_tokens: 60
    batch_size: 12
systems: []  # samples of one model are not systems to rank
archives: bundled:calls/sage-mini-hard.jsonl.xz
