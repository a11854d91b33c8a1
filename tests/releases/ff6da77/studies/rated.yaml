task: rating
scale: [1, 5]
pass_at: 3
flip_threshold: 1
dataset: {reader: "plug_ins:read", files: [lines.txt], options: {category: all}}
judges:
  from-reader: {kind: recorded}
  function: {kind: python, function: "plug_ins:grade", concurrency: 2, version: "1"}
  later: {kind: python, function: "plug_ins:grade_later"}
  mean: {kind: panel, members: [from-reader, function, later], rule: mean}
probes: [{name: shout, function: "plug_ins:shout"}]
metrics: ["plug_ins:generous", "plug_ins:root_mean_square"]
gate: {coverage: {min: 0.5}}
