"""Write a Braintrust experiment's scores to a scores file. Needs BRAINTRUST_API_KEY."""

import argparse

import oloproof

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("project")
parser.add_argument("experiment")
parser.add_argument("out")
args = parser.parse_args()

try:
    run = oloproof.read_source("braintrust", project=args.project, experiment=args.experiment)
    oloproof.write_scores(run, args.out)
except oloproof.OloproofError as error:
    parser.exit(error.exit_code, f"error: {error}\n")
print(*run.notes, f"Wrote {args.out}", sep="\n")
