extends: qa-mini
only: [em, flan-t5-small]
sample: 10
archives: bundled:calls/qa-mini.jsonl.xz
published: {path: "bundled:published/extractive-qa.csv", replication: true}
