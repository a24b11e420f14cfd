"""The `exact` interval method: Gaffke's bound."""

from oloproof import StatisticalTest, hookimpl


@hookimpl
def oloproof_statistical_tests() -> list[StatisticalTest]:
    from oloproof_exact.gaffke import lower_bound

    return [StatisticalTest(name="exact", version="1", guaranteed=True, lower_bound=lower_bound)]
