"""Write the scores of a test run that DeepEval saved to a scores file."""

import argparse

import oloproof

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("results_json")
parser.add_argument("out")
parser.add_argument("--fixed-order", action="store_true", help="pair unnamed cases by position")
args = parser.parse_args()

try:
    run = oloproof.read_source(
        "deepeval", results_json=args.results_json, fixed_order=args.fixed_order
    )
    oloproof.write_scores(run, args.out)
except oloproof.OloproofError as error:
    parser.exit(error.exit_code, f"error: {error}\n")
print(*run.notes, f"Wrote {args.out}", sep="\n")
