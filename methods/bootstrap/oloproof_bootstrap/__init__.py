"""The `bootstrap` interval method: approximate, and used only where a policy asks for it."""

from oloproof import StatisticalTest, hookimpl


@hookimpl
def oloproof_statistical_tests() -> list[StatisticalTest]:
    from oloproof_bootstrap.percentile import lower_bound

    return [
        StatisticalTest(name="bootstrap", version="1", guaranteed=False, lower_bound=lower_bound)
    ]
