"""Has DeepEval save test runs in the current folder, with scripted metrics and no model."""

import shutil

from deepeval import evaluate
from deepeval.evaluate import AsyncConfig, DisplayConfig, ErrorConfig
from deepeval.metrics import BaseConversationalMetric, BaseMetric, ExactMatchMetric
from deepeval.test_case import ConversationalTestCase, LLMTestCase, Turn

GRADES = {"good": 0.9, "poor": 0.25, "zero": 0.0, "raises": None, "nan": float("nan")}


class Scripted:
    """Gives the grade in a case's metadata, and raises if there is none."""

    evaluation_model = "scripted-judge"
    __name__ = "Helpfulness [Scripted]"

    def __init__(self, threshold=0.5):
        self.threshold = threshold

    def measure(self, test_case, *args, **kwargs):
        self.error = None
        if test_case.metadata["grade"] is None:
            raise RuntimeError("CONTENT of an error")
        self.score = test_case.metadata["grade"]
        self.reason = self.verbose_logs = "CONTENT of a reason"
        return self.score

    async def a_measure(self, test_case, *args, **kwargs):
        return self.measure(test_case)

    def is_successful(self):
        self.success = self.error is None and self.score >= self.threshold
        return self.success


class Helpfulness(Scripted, BaseMetric):
    pass


class Patience(Scripted, BaseConversationalMetric):
    __name__ = "Patience"


def case(name, grade, expected="CONTENT yes"):
    return LLMTestCase(
        name=name,
        input="CONTENT of a question",
        actual_output="CONTENT yes" if grade else "CONTENT no",
        expected_output=expected,
        comments="CONTENT of a comment",
        metadata={"grade": grade, "note": "CONTENT of metadata"},
    )


def save(folder, cases, metrics):
    evaluate(
        cases,
        metrics,
        async_config=AsyncConfig(run_async=False),
        display_config=DisplayConfig(results_folder=folder, show_indicator=False),
        error_config=ErrorConfig(ignore_errors=True, skip_on_missing_params=True),
    )


cases = [case(name, grade) for name, grade in GRADES.items()]
save("named", [*cases, case("skipped", 1.0, expected=None)], [Helpfulness(), ExactMatchMetric()])
shutil.copy(".deepeval/.latest_test_run.json", "latest.json")
save("unnamed", [case(None, 0.9), case(None, 0.25)], [Helpfulness()])
turns = [Turn(role="user", content="CONTENT"), Turn(role="assistant", content="CONTENT")]
chat = ConversationalTestCase(name="chat", turns=turns, metadata={"grade": 0.75})
save("conversation", [chat], [Patience()])
