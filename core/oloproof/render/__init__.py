"""Every sentence and figure of a result. Terminal, Markdown and HTML only lay them out."""

lazy from oloproof.render.audits import audit_heading, audit_sentences, confusion_rows
lazy from oloproof.render.figures import (
    bar_text,
    bound_text,
    counted,
    estimate_text,
    interval_text,
    level_text,
    listed,
    value_text,
)
lazy from oloproof.render.judges import judge_steps, standing_sentence
lazy from oloproof.render.markdown import markdown_of
lazy from oloproof.render.plots import Plot, plot_of
lazy from oloproof.render.reports import (
    caveats,
    change_text,
    gate_line,
    headline,
    next_steps,
    retried_sentence,
    run_lines,
    run_name,
    score_text,
)
lazy from oloproof.render.rules import (
    ANSWERS,
    MARKS,
    claim,
    counts_text,
    explanation,
    metric_line,
    plan_line,
    rule_sentence,
)
lazy from oloproof.render.runs import instrument_text
lazy from oloproof.render.selections import candidate_status, objective_sentence, selection_steps
lazy from oloproof.render.steps import Invocation, Step
lazy from oloproof.render.terminal import Terminal, aligned

__all__ = [
    "ANSWERS",
    "MARKS",
    "Invocation",
    "Plot",
    "Step",
    "Terminal",
    "aligned",
    "audit_heading",
    "audit_sentences",
    "bar_text",
    "bound_text",
    "candidate_status",
    "caveats",
    "change_text",
    "claim",
    "confusion_rows",
    "counted",
    "counts_text",
    "estimate_text",
    "explanation",
    "gate_line",
    "headline",
    "instrument_text",
    "interval_text",
    "judge_steps",
    "level_text",
    "listed",
    "markdown_of",
    "metric_line",
    "next_steps",
    "objective_sentence",
    "plan_line",
    "plot_of",
    "retried_sentence",
    "rule_sentence",
    "run_lines",
    "run_name",
    "score_text",
    "selection_steps",
    "standing_sentence",
    "value_text",
]
