"""Write a Langfuse experiment's scores to a scores file.

Needs LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY.
"""

import argparse

import oloproof

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("experiment")
parser.add_argument("since", help="a date before the experiment began")
parser.add_argument("out")
parser.add_argument("--scale", nargs=2, type=float, help="LOW HIGH, for scores with no config")
args = parser.parse_args()

try:
    run = oloproof.read_source(
        "langfuse", experiment=args.experiment, since=args.since, scale=args.scale
    )
    oloproof.write_scores(run, args.out)
except oloproof.OloproofError as error:
    parser.exit(error.exit_code, f"error: {error}\n")
print(*run.notes, f"Wrote {args.out}", sep="\n")
