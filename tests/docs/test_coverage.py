"""The manual builds, and leaves nothing out."""

import subprocess
import sys
from pathlib import Path

import pytest

from docs.generate import help_pages
from oloproof import CommonOptions, EgressPolicy, Policy, Rule
from oloproof.policy.model import MetricSettings

ROOT = Path(__file__).parents[2]
MANUAL = "".join(page.read_text() for page in (ROOT / "docs").rglob("*.md"))


def test_every_command_is_in_the_manual():
    commands = [name for name, _ in help_pages() if not name.startswith("oloproof scores export ")]

    assert len(commands) > 20
    assert [name for name in commands if name not in MANUAL] == []


@pytest.mark.parametrize("model", [Policy, Rule, MetricSettings, EgressPolicy, CommonOptions])
def test_every_setting_is_in_the_manual(model):
    def is_documented(key):
        return any(form in MANUAL for form in (f"`{key}`", f"{key}:", f"--{key.replace('_', '-')}"))

    assert [key for key in model.model_fields if not is_documented(key)] == []


def test_the_manual_builds_with_its_references(tmp_path):
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    built = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)

    assert built.returncode == 0, built.stderr
    assert "--base-policy" in (tmp_path / "reference/cli/index.html").read_text()
    assert "candidate minus baseline" in (tmp_path / "reference/api/index.html").read_text()
