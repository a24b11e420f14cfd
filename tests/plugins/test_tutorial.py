"""docs/plugins.md keeps up with the hooks, their types, the events and the kit."""

import inspect
import re
from typing import get_args

import pytest

from oloproof import Event, hookspecs, testing
from tests.packaging.environments import ROOT

PAGE = (ROOT / "docs/plugins.md").read_text("utf-8")
HOOKS = [name for name, value in vars(hookspecs).items() if hasattr(value, "oloproof_spec")]
TYPES = [
    value
    for value in vars(hookspecs).values()
    if inspect.isclass(value) and value.__module__ == hookspecs.__name__
]


def test_each_hook_has_a_section():
    assert HOOKS
    assert re.findall(r"^### `(oloproof_\w+)`", PAGE, re.MULTILINE) == HOOKS


@pytest.mark.parametrize("kind", [*TYPES, *get_args(Event)], ids=lambda kind: kind.__name__)
def test_each_type_and_event_is_shown_with_its_fields(kind):
    assert f"`{kind.__name__}({', '.join(inspect.signature(kind).parameters)})`" in PAGE


@pytest.mark.parametrize("name", testing.__all__)
def test_each_part_of_the_kit_is_documented(name):
    assert f"`{name}" in PAGE


def test_the_tutorial_shows_the_example_as_it_is():
    assert (ROOT / "core/oloproof/examples/plugin/oloproof_testsuite.py").read_text("utf-8") in PAGE
