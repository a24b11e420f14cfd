select:
  candidates:
    agent_a: agent_a.yaml
    agent_b: agent_b.yaml
    agent_c: agent_c.yaml
  objective: {metric: cost_per_task, direction: minimize}
