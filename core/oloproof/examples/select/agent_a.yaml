version: 1
name: agent_a
dataset: cases.jsonl
system:
  callable: agents:answer
  config: {success: 0.94, violations: 0.005, cost: 18, seed: 3}
  concurrency: 8
evaluators:
  - {type: exact_match, criterion: success, output: refund, expected: expected}
  - {type: measure, criterion: violations, output: violation, scale: [0, 1]}
  - {type: measure, criterion: cost_per_task, output: cost, scale: [0, 50]}
