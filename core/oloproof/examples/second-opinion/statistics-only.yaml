# The rules of release.yaml, taking the judge on trust.
version: 1
require_validated_evaluators: false
rules:
  - {id: score-went-up, kind: superiority, metric: faithfulness, direction: maximize}
  - {id: more-answers-pass, kind: superiority, metric: faithfulness_passed}
