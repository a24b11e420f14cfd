"""The `html` sink: one self-contained page. The servers build their pages on its templates."""

from oloproof import Sink, hookimpl


@hookimpl
def oloproof_sinks() -> list[Sink]:
    from oloproof import Cleared, file_sink

    def page(cleared: Cleared) -> str:
        from oloproof_html.report import report_page

        return report_page(cleared.record, cleared.local_ids)

    return [file_sink("html", page)]
