"""The sentences about judges, and the next command at each stage of labelling."""

import re
from collections.abc import Iterator

from oloproof.errors import printable
from oloproof.judges.findings import Audit, Signature
from oloproof.judges.recording import Receipt
from oloproof.judges.sheet import Sheet, value_column
from oloproof.judges.sizes import FIRST_SIZE
from oloproof.judges.standing import Standing
from oloproof.models import digest_of
from oloproof.policy.records import Decision
from oloproof.render.audits import agreement_text, audit_heading, audit_sentences, confusion_rows
from oloproof.render.figures import counted, listed
from oloproof.render.runs import instrument_text
from oloproof.render.steps import Invocation, Step
from oloproof.scores.instrument import Instrument

_SHORTFALLS = {
    "agreement": "agrees often enough",
    "chance": "does better than chance",
    "bias": "keeps its bias within the cap",
}
_STEM_LENGTH = 40
SIGNER_TO_FILL_IN = "YOUR_NAME"


def standing_sentence(standing: Standing) -> str:
    """Say whether an evaluator can be relied on."""
    criterion = printable(standing.criterion)
    if standing.status == "measured":
        return f"{criterion} is measured, so there is no judge to check."
    return f"The evaluator of {criterion} {_state(standing)}."


def _state(standing: Standing) -> str:
    if standing.retired:
        return f"was retired {_signed(standing.retired)}"
    findings = next((audit.findings for audit in standing.audits if audit.findings), None)
    if standing.status == "refuted":
        if not (findings and findings.refutes):
            return "is not validated: labels on the same verdicts showed it to agree too seldom"
        return f"is not validated: it agrees with people too seldom, {agreement_text(findings)}"
    if findings is None:
        if standing.audits:
            return f"has too few labels to be checked: {standing.audits[0].labelled:,}"
        return "has not been checked against people's labels"
    if standing.signed:
        only = "" if standing.judge else ", for decisions that include the labelled run,"
        return (
            f"was validated{only} {_signed(standing.signed)}: it agrees with people "
            f"{agreement_text(findings)}"
        )
    if standing.status == "unsigned":
        return "passes its checks, but nobody has signed them"
    lacks = [_SHORTFALLS[check] for check in findings.failed if check in _SHORTFALLS]
    return (
        "is not validated: the labels do not establish that it "
        f"{listed(lacks or [_SHORTFALLS['agreement']])}"
    )


def _signed(signature: Signature) -> str:
    return f"by {printable(signature.by)} on {signature.time:%Y-%m-%d}"


def judge_lines(standing: Standing, instrument: Instrument) -> Iterator[str]:
    """Give all that is known of an evaluator: each labelled run's checks, then the answer."""
    yield f"{standing.evaluator} · {printable(standing.criterion)} · {instrument_text(instrument)}"
    for audit in standing.audits:
        yield audit_heading(audit)
        if audit.findings:
            for name, *counts in confusion_rows(audit.findings.confusion):
                yield f"  {name:<13}{''.join(f'{count:>16}' for count in counts)}"
        yield from (f"  {sentence}" for sentence in audit_sentences(audit))
    yield standing_sentence(standing)


def export_sentence(sheet: Sheet, file: str) -> str:
    """Say what was written, and how to fill it in."""
    instrument = sheet.instrument
    answer = "pass or fail"
    if instrument.kind == "score" and instrument.scale:
        answer = "a score from {:.15g} to {:.15g}".format(*instrument.scale)
    sentence = (
        f"Wrote {counted(len(sheet.rows), 'case')} of {sheet.run} to {file}.\n"
        f"Look each one up without seeing the judge's answer, and write {answer} under "
        f"{value_column(instrument)}. Go in order: a skipped case counts against the judge."
    )
    if done := sum(row.label is not None for row in sheet.rows):
        sentence += f"\nLabelled already: {done:,}. Add --unlabelled to leave those out."
    return sentence


def receipt_sentence(receipt: Receipt) -> str:
    """Say what an import changed."""
    counts = [counted(receipt.added, "new label"), counted(receipt.corrected, "correction")]
    counts += [f"{receipt.unchanged:,} unchanged", f"{receipt.blank:,} blank"]
    return (
        f"{printable(receipt.instrument.criterion)} of {receipt.run}: {' · '.join(counts)} · "
        f"{receipt.labelled:,} labelled in all{' on the balanced draw' if receipt.balanced else ''}"
    )


def validate_step(standing: Standing, invocation: Invocation) -> Step:
    words = ("evaluators", "validate", standing.evaluator, "--by", SIGNER_TO_FILL_IN)
    return Step(
        f"See the checks on {printable(standing.criterion)}, and sign them:",
        invocation.command(*words, policy=True),
    )


def judge_steps(standing: Standing, run_id: str, invocation: Invocation) -> Iterator[Step]:
    """Say what would let the rules on an untrusted evaluator decide."""
    criterion = printable(standing.criterion)
    if standing.trusted:
        return
    if standing.status == "unsigned":
        yield validate_step(standing, invocation)
    elif standing.status in ("refuted", "retired"):
        yield _improve_step(standing)
    elif standing.audits:
        audit = next((a for a in standing.audits if a.run == run_id), standing.audits[0])
        yield _more_labels_step(standing, audit, invocation)
    else:
        yield Step(
            f"Have a person label a blind sample of {criterion}:",
            _export(invocation, run_id, standing.criterion, FIRST_SIZE, 0),
        )
    if not standing.judge:
        yield Step(
            f"Or, if no model judges {criterion}, say so in the policy: "
            f"metrics: {{{criterion}: {{measured: true}}}}"
        )


def label_steps(decision: Decision, invocation: Invocation) -> Iterator[Step]:
    """Say what would decide a rule that the judge's bias, or too few labels, left open."""
    criterion, basis = printable(decision.metric), decision.corrected
    if decision.reason == "judge_bias_could_reverse":
        if decision.paired:
            yield Step(f"Make the judge of {criterion} fair to both, and validate the new version.")
        elif decision.kind == "pass_fail" and decision.max_failures is None:
            yield Step(
                "Decide on the rate that people would give, by saying in the policy: "
                f"metrics: {{{criterion}: {{correct_with_labels: true}}}}"
            )
        else:
            yield Step(f"Make the judge of {criterion} stricter, and validate the new version.")
    elif basis and basis.next_size and decision.state == "INSUFFICIENT_EVIDENCE":
        if basis.labels:
            yield Step(
                f"More labels would narrow the corrected rate of {criterion}. Fix a larger number "
                "for the next run: topping these up until the rule passes voids the guarantee."
            )
        else:
            yield Step(
                f"Have a person label a sample of {criterion}. Choose its size now; larger is "
                "narrower:",
                _export(invocation, basis.run, decision.metric, basis.next_size, 0),
            )


def _improve_step(standing: Standing) -> Step:
    return Step(
        f"Improve or replace the judge of {printable(standing.criterion)}, score again under a "
        "new judge_version, and label that run."
    )


def _more_labels_step(standing: Standing, audit: Audit, invocation: Invocation) -> Step:
    criterion, findings = printable(standing.criterion), audit.findings
    if audit.wants_balanced:
        return Step(
            f"One verdict of {criterion} is rare. Have a person label a balanced sample:",
            _export(invocation, audit.run, standing.criterion, None, 0),
        )
    if audit.next_size is None:
        return Step(f"Every case of {audit.run} is labelled. {_improve_step(standing).sentence}")
    doubt = ""
    if findings and (findings.agreement.estimate or 0) <= findings.minimum_agreement:
        doubt = ", though at the agreement seen so far a better judge is the likelier way"
    return Step(
        f"Have a person label {counted(audit.more_labels, 'more case')} of {criterion}{doubt}:",
        _export(invocation, audit.run, standing.criterion, audit.next_size, audit.labelled),
    )


def _export(invocation: Invocation, run: str, criterion: str, size: int | None, done: int) -> str:
    """Export never overwrites, so each run, criterion and stage gets a file name of its own."""
    stem = re.sub(r"[^\w.]+", "-", criterion, flags=re.ASCII)[:_STEM_LENGTH].strip("-")
    name = f"sample-{stem}-{size or 'balanced'}-{digest_of([run, criterion, done])[:4]}.csv"
    which = ["--sample", str(size)] if size else ["--balanced"]
    which += ["--unlabelled"] if done else []
    return invocation.command(
        "labels", "export", run, "--criterion", criterion, *which, "--out", name
    )
