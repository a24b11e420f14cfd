"""The `junit` sink: each rule as a test, for a CI system to show."""

from oloproof import Sink, hookimpl


@hookimpl
def oloproof_sinks() -> list[Sink]:
    from oloproof import file_sink
    from oloproof_junit.suites import junit_xml

    return [file_sink("junit", lambda cleared: junit_xml(cleared.record))]
