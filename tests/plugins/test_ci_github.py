"""Runs the shell steps of the workflow that `init --ci github` writes, as GitHub would."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.packaging.environments import commit_all

POLICY = """\
version: 1
metrics: {{ok: {{measured: true}}}}
rules: [{{id: good-enough, metric: ok, min: {}}}]
"""


@pytest.fixture
def job(cli, tmp_path_factory):
    """A repository with the workflow, where 45 of 50 cases pass: a lower bound of 0.781865."""
    assert cli("init", "--ci", "github").exit_code == 0
    rows = "".join(f"q{case},ok,{case < 45}\n" for case in range(50))
    for name in ("before.csv", "after.csv"):
        Path(name).write_text(f"case_id,criterion,passed\n{rows}")
    return Job(tmp_path_factory.mktemp("runner"))


class Job:
    def __init__(self, temp):
        self.temp = temp
        self.workflow = yaml.safe_load(Path(".github/workflows/oloproof.yml").read_text("utf-8"))
        self.steps = {step.get("name"): step for step in self.workflow["jobs"]["gate"]["steps"]}

    def run(self, name, **variables):
        env = os.environ | self.workflow["env"] | variables
        env["PATH"] = os.pathsep.join(
            [str(self.temp), str(Path(sys.executable).parent), env["PATH"]]
        )
        env |= {"RUNNER_TEMP": str(self.temp), "GITHUB_STEP_SUMMARY": str(self.temp / "summary")}
        script = self.steps[name]["run"]
        return subprocess.run(["bash", "-e", "-c", script], env=env, capture_output=True, text=True)

    def gate(self, base_bar, bar):
        """Gate a pull request that moves the bar, and give the exit code and the summary."""
        for threshold in (base_bar, bar):
            if threshold:
                Path("release.yaml").write_text(POLICY.format(threshold))
            commit_all(Path.cwd())
        return self.run("Is it real?").returncode, (self.temp / "summary").read_text("utf-8")

    @property
    def artifact(self):
        path = self.steps["Keep the report"]["with"]["path"]
        return Path(path.replace("${{ runner.temp }}", str(self.temp)))


def test_a_blocked_gate_fails_the_job_and_leaves_a_summary_and_report(job):
    exit_code, summary = job.gate(base_bar=0.7, bar=0.85)

    assert exit_code == 3
    assert "Is it real?" in summary
    assert "not established" in summary
    assert "good-enough" in job.artifact.read_text("utf-8")


def test_a_lowered_bar_shows_in_the_summary(job):
    exit_code, summary = job.gate(base_bar=0.85, bar=0.7)

    assert exit_code == 0
    assert "0.85" in summary


def test_the_first_policy_is_gated_and_flagged(job):
    exit_code, summary = job.gate(base_bar=None, bar=0.7)

    assert exit_code == 0
    assert "release.yaml is new" in summary


def test_the_install_step_names_a_repository_or_fails(job):
    (job.temp / "pip").write_text('#!/bin/sh\necho "$@"\n')
    (job.temp / "pip").chmod(0o755)

    named = job.run("Install Oloproof", OLOPROOF_GIT_URL="file://localhost/oloproof@abc")
    unset = job.run("Install Oloproof", OLOPROOF_GIT_URL="")

    assert named.stdout == "install oloproof @ git+file://localhost/oloproof@abc\n"
    assert (unset.returncode != 0, unset.stdout) == (True, "")
    assert "OLOPROOF_GIT_URL: set this repository variable" in unset.stderr
