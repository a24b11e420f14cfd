"""The sentences about what one run's labels show."""

import math
from collections.abc import Iterator

from oloproof.judges.findings import Audit, Bounds, Check, Confusion, Findings
from oloproof.judges.sizes import nine_tenths_of
from oloproof.render.figures import counted, level_text


def audit_heading(audit: Audit) -> str:
    """Say how far a run is labelled, and which size decides."""
    start = f"{audit.run}: {audit.labelled:,} of {counted(audit.cases, 'case')} labelled"
    if findings := audit.findings:
        size = "all" if findings.size == audit.cases else "the first"
        return (
            f"{start}; {size} {findings.size:,} of the draw decide, at "
            f"{level_text(findings.level)} confidence."
        )
    assert audit.next_size is not None
    return (
        f"{start}; nothing is checked until {nine_tenths_of(audit.next_size)} of the draw's "
        f"first {audit.next_size} are."
    )


def confusion_rows(confusion: Confusion) -> list[tuple[str, ...]]:
    """Lay the confusion table out as text, with its header first."""
    rows = zip(confusion.classes, confusion.counts, strict=True)
    return [
        ("", *(f"person: {name}" for name in confusion.classes)),
        *((f"judge: {name}", *(f"{count:,}" for count in counts)) for name, counts in rows),
    ]


def audit_sentences(audit: Audit) -> list[str]:
    """Give each check with its answer, and then all that qualifies them."""
    return [*_checks(audit.findings), *_caveats(audit.findings)] if audit.findings else []


def agreement_text(findings: Findings) -> str:
    return _bounds_text(findings.agreement, "{:.1f}%")


def contested_sentence(labels: int) -> str:
    return (
        f"Taken at the worse of their values: {counted(labels, 'label')} changed once a result "
        "could be seen. To undo an import made by mistake, revert the labels file."
    )


def _checks(found: Findings) -> Iterator[str]:
    def mark(check: Check) -> str:
        return "✗" if check in found.failed else "✓"

    yield (
        f"{mark('agreement')} Agreement is {agreement_text(found)}; the lower bound must be at "
        f"least {found.minimum_agreement * 100:.10g}%."
    )
    test = "Fisher's exact test" if len(found.confusion.classes) == 2 else "Kendall's tau"
    results = _p_text(found.chance_p)
    if found.balanced_p is not None:
        results += f", and {_p_text(found.balanced_p)} on the balanced draw"
    yield (
        f"{mark('chance')} Better than chance, by {test}: {results}; it must be at most "
        f"{found.alpha:.3g}."
    )
    bias = f"Bias, judge minus person, is {_bounds_text(found.bias, '{:+z.1f}')} points of 100"
    if found.maximum_bias is None:
        yield f"· {bias}."
    else:
        yield f"{mark('bias')} {bias}; it must lie within ±{found.maximum_bias * 100:.10g}."


def _caveats(found: Findings) -> Iterator[str]:
    if "skipped" in found.failed:
        yield "✗ Over a tenth of the cases were skipped, so no smaller size may decide."
    if "retry" in found.failed:
        yield (
            "✗ The same verdicts have fallen short already, in another run or under another "
            "judge_version. Only a larger sample can change that."
        )
    if found.counted < found.size:
        yield f"· Each group's first case alone is counted: {found.counted:,} of {found.size:,}."
    if found.unknown:
        yield f"· Taken at their worst: {counted(found.unknown, 'unlabelled or unscored case')}."
    if found.contested:
        yield f"· {contested_sentence(found.contested)}"
    if found.tries:
        yield f"· The level allows for {counted(found.tries, 'earlier look')} at other runs."


def _p_text(p: float) -> str:
    return "p < 1e-09" if p < 1e-9 else f"p = {p:.3g}"


def _bounds_text(bounds: Bounds, form: str) -> str:
    """Print hundredths of the scale, with the bounds rounded outward."""
    lower, upper = math.floor(bounds.lower * 1000) / 10, math.ceil(bounds.upper * 1000) / 10
    estimate = "unknown" if bounds.estimate is None else form.format(bounds.estimate * 100)
    return f"{estimate} [{form.format(lower)}, {form.format(upper)}]"
