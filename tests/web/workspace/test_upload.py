"""The browser upload, for what a browser adds nothing to."""

import re

import pytest

from tests.builders import write
from tests.web.workspace import pushes
from tests.web.workspace.hosts import contents

GOOD = ("after.csv", pushes.scores(1).write_csv())


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"baseline": GOOD}, "Choose the candidate"),
        (
            {
                "baseline": GOOD,
                "candidate": ("wide.csv", "case_id,criterion,passed,answer\n1,a,1,MARKER"),
            },
            "wide.csv",
        ),
        (
            {"candidate": GOOD, "policy": ("p.yaml", "rules:\n- {id: a, metric: solved, min: 90}")},
            "p.yaml, line 2",
        ),
        ({"candidate": ("a.csv.gz", b"\x1f\x8b\x08\x00MARKER")}, "a.csv.gz"),
    ],
    ids=["no candidate", "content", "a bad policy", "compressed"],
)
def test_a_refused_upload_stores_nothing_and_echoes_no_content(project, files, words):
    before = contents(project.server.database)

    reply = project.owner.submit(f"{project.path}/upload", files)

    assert (reply.status_code, words in reply.text, "MARKER" in reply.text) == (422, True, False)
    assert contents(project.server.database) == before


def test_one_file_alone_becomes_a_run(project):
    reply = project.owner.submit(f"{project.path}/upload", {"candidate": GOOD})

    assert "/runs/run_" in reply.headers["location"]
    assert "200 cases" in project.owner.get(reply.headers["location"]).text


def test_a_file_can_be_compared_with_itself(project):
    reply = project.owner.submit(f"{project.path}/upload", {"baseline": GOOD, "candidate": GOOD})

    assert "200 paired" in project.owner.get(reply.headers["location"]).text


def test_an_upload_that_stops_at_its_evaluator_says_what_to_do(project, cli):
    policy = ("p.yaml", "rules: [{id: a, metric: solved, min: 0.5}]")
    reply = project.owner.submit(f"{project.path}/upload", {"candidate": GOOD, "policy": policy})

    page = project.owner.get(reply.headers["location"]).text

    assert "metrics: {solved: {measured: true}}" in page
    assert "first give the files to oloproof scores import" in page
    cli("scores", "import", write(*GOOD))
    assert cli(*re.search("<code>oloproof (.*?)<", page)[1].split()).exit_code == 0
