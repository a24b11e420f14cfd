"""Write a LangSmith experiment's scores to a scores file. Needs LANGSMITH_API_KEY."""

import argparse

import oloproof

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("experiment")
parser.add_argument("out")
parser.add_argument("--scale", nargs=2, type=float, help="LOW HIGH, for feedback with no config")
args = parser.parse_args()

try:
    run = oloproof.read_source("langsmith", experiment=args.experiment, scale=args.scale)
    oloproof.write_scores(run, args.out)
except oloproof.OloproofError as error:
    parser.exit(error.exit_code, f"error: {error}\n")
print(*run.notes, f"Wrote {args.out}", sep="\n")
