"""Oloproof tells whether an eval result is real.

Each public name loads on first use, which keeps start-up short.
"""

lazy from oloproof.api import Plan, Report, Selection, check, compare, plan, select
lazy from oloproof.documents import Lines, read_document, validated
lazy from oloproof.dossier import Dossier
lazy from oloproof.egress.door import Cleared, Delivery
lazy from oloproof.egress.file_sinks import file_sink
lazy from oloproof.egress.rules import EgressPolicy
lazy from oloproof.errors import (
    InputError,
    OloproofError,
    PluginConflictError,
    PluginError,
    fault_list,
    printable,
    quoted,
    suggest,
)
lazy from oloproof.events import (
    Attempt,
    Criterion,
    Event,
    Execution,
    Look,
    Note,
    PositionalIds,
    Progress,
    Repeats,
    Score,
)
lazy from oloproof.evidence.changes import Change
lazy from oloproof.files import Upload, read_text, written_whole
lazy from oloproof.hookspecs import (
    Command,
    Evaluator,
    Sample,
    Scorer,
    ScoreSource,
    Setting,
    Sink,
    StatisticalTest,
    Trial,
    hookimpl,
)
lazy from oloproof.judges.findings import Audit
lazy from oloproof.judges.labels import Labels
lazy from oloproof.judges.recording import Receipt
lazy from oloproof.judges.sheet import Sheet
lazy from oloproof.judges.standing import Standing
lazy from oloproof.labelling import JudgeReport, Labelling
lazy from oloproof.models import Model, digest_of, fault_at
lazy from oloproof.plugins import install_advice, installed_plugins
lazy from oloproof.policy.model import LOOKS, Policy, Rule, read_policy
lazy from oloproof.policy.records import Decision, Gate, Metric, RunSummary
lazy from oloproof.scores.file_source import scores_frame, write_scores
lazy from oloproof.scores.instrument import Instrument
lazy from oloproof.scores.options import CommonOptions
lazy from oloproof.scores.read import read_scores, read_source, run_from_events
lazy from oloproof.scores.run import Run
lazy from oloproof.selection.records import Candidate, Objective
lazy from oloproof.sourcing.json_files import JsonReader, open_input
lazy from oloproof.sourcing.ratings import Rating, Ratings
lazy from oloproof.sourcing.services import Service, in_parallel
lazy from oloproof.store.entries import ResultEntry, RunEntry
lazy from oloproof.store.store import Store
lazy from oloproof.tables.read import read_table
lazy from oloproof.tables.table import LINE, Columns, Table

__all__ = [
    "LINE",
    "LOOKS",
    "Attempt",
    "Audit",
    "Candidate",
    "Change",
    "Cleared",
    "Columns",
    "Command",
    "CommonOptions",
    "Criterion",
    "Decision",
    "Delivery",
    "Dossier",
    "EgressPolicy",
    "Evaluator",
    "Event",
    "Execution",
    "Gate",
    "InputError",
    "Instrument",
    "JsonReader",
    "JudgeReport",
    "Labelling",
    "Labels",
    "Lines",
    "Look",
    "Metric",
    "Model",
    "Note",
    "Objective",
    "OloproofError",
    "Plan",
    "PluginConflictError",
    "PluginError",
    "Policy",
    "PositionalIds",
    "Progress",
    "Rating",
    "Ratings",
    "Receipt",
    "Repeats",
    "Report",
    "ResultEntry",
    "Rule",
    "Run",
    "RunEntry",
    "RunSummary",
    "Sample",
    "Score",
    "ScoreSource",
    "Scorer",
    "Selection",
    "Service",
    "Setting",
    "Sheet",
    "Sink",
    "Standing",
    "StatisticalTest",
    "Store",
    "Table",
    "Trial",
    "Upload",
    "check",
    "compare",
    "digest_of",
    "fault_at",
    "fault_list",
    "file_sink",
    "hookimpl",
    "in_parallel",
    "install_advice",
    "installed_plugins",
    "open_input",
    "plan",
    "printable",
    "quoted",
    "read_document",
    "read_policy",
    "read_scores",
    "read_source",
    "read_table",
    "read_text",
    "run_from_events",
    "scores_frame",
    "select",
    "suggest",
    "validated",
    "write_scores",
    "written_whole",
]
