version: 1
rules:
  - {id: succeeds, metric: success, min: 0.90}
  - {id: keeps-to-policy, metric: violations, max: 0.01}
