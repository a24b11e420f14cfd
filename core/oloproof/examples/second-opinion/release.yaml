# Release only if the change is shown to help. A judge's scores count once it is validated.
version: 1
rules:
  - {id: score-went-up, kind: superiority, metric: faithfulness, direction: maximize}
  - {id: more-answers-pass, kind: superiority, metric: faithfulness_passed}
