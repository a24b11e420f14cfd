"""The self-contained report."""

from oloproof import Report, Selection
from oloproof_html.environment import CONTENT_POLICY, new_environment
from oloproof_html.excerpts import ROWS_SHOWN

LARGEST_BYTES = 1_000_000


def report_page(record: Report | Selection) -> str:
    """Lay a result out as one page, with fewer rows to a list if long names make it too large."""
    template = new_environment().get_template("oloproof/standalone.html")
    most = ROWS_SHOWN
    while True:
        page = template.render(
            record=record,
            is_selection=isinstance(record, Selection),
            most=most,
            content_policy=CONTENT_POLICY,
        )
        if len(page.encode()) < LARGEST_BYTES or most == 1:
            return page
        most //= 2
