"""The command line. The names here are for plugins that add a command."""

lazy from oloproof.cli.console import new_app, progress_display, say, say_json, tell
lazy from oloproof.cli.deciding import Job
lazy from oloproof.cli.options import (
    BasePolicyOption,
    HtmlOption,
    JsonOption,
    PolicyOption,
    StoreOption,
    SummaryOption,
    policy_beside,
)

__all__ = [
    "BasePolicyOption",
    "HtmlOption",
    "Job",
    "JsonOption",
    "PolicyOption",
    "StoreOption",
    "SummaryOption",
    "new_app",
    "policy_beside",
    "progress_display",
    "say",
    "say_json",
    "tell",
]
