import os
import time

import pytest

from tests.adapters.hosted.stand_ins.braintrust import Braintrust
from tests.adapters.hosted.stand_ins.langfuse import Langfuse
from tests.adapters.hosted.stand_ins.langsmith import LangSmith
from tests.adapters.hosted.stand_ins.loopback import serving

VENDOR_VARIABLES = ("BRAINTRUST_", "LANGSMITH_", "LANGCHAIN_", "LANGFUSE_", "OTEL_")


@pytest.fixture(params=[Braintrust, LangSmith, Langfuse], ids=lambda kind: kind.name)
def kind(request):
    """The tool under test. A module about one tool overrides this."""
    return request.param


@pytest.fixture(autouse=True)
def service(kind, monkeypatch, tmp_path):
    """A running stand-in, and an environment in which its SDK can reach nothing else."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith(VENDOR_VARIABLES)]:
        monkeypatch.delenv(name)
    stand_in = kind()
    with serving(stand_in) as environment:
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        yield stand_in


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that the SDKs meant to wait between retries, which are skipped."""
    from braintrust.api._transport import Transport

    asked = []
    monkeypatch.setattr(time, "sleep", asked.append)
    monkeypatch.setitem(Transport.__init__.__kwdefaults__, "sleep", asked.append)
    return asked
