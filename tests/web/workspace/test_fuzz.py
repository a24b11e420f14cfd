"""Whatever a body holds, it is refused with nothing stored, or its true result is kept."""

import json
import random

from tests.web.workspace import pushes
from tests.web.workspace.hosts import contents
from tests.web.workspace.pushes import body_of, opened, sealed

ROUNDS = 60
ODD_VALUES = [None, True, -1, 0, 2**70, 1e308, float("nan"), "", "\0", "\ud800", "(", [], [[]], {}]


def places(value):
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def with_odd_field(body, draw):
    manifest, files = opened(body)
    record = manifest["selection"] or manifest["report"]
    # The inputs are what the engine acts on, and would be lost among the many figures.
    holder, key = draw.choice(
        list(places(draw.choice([manifest, manifest["runs"], record["policy"]])))
    )
    if draw.random() < 0.2:
        del holder[key]
    else:
        holder[key] = draw.choice(ODD_VALUES)
    return sealed(manifest, files)


def with_odd_bytes(body, draw):
    at = draw.randrange(draw.choice([24, len(body)]))
    inserted = draw.choice([b"", b'"', b"\n", b",", b"\xff", b"[" * 5000, draw.randbytes(8)])
    return body[:at] + inserted + draw.choice([body[at + len(inserted) :], body[at + 1 :], b""])


def with_odd_scores(body, draw):
    manifest, files = opened(body)
    run_id = draw.choice(list(files))
    return sealed(manifest, files | {run_id: with_odd_bytes(files[run_id], draw)})


def fuzz(project, seed, rounds):
    draw = random.Random(seed)
    dossiers = [pushes.selection(pushes.candidates(cases=60)), pushes.comparison(cases=20)]
    bodies = [body_of(dossier) for dossier in dossiers]
    for body in bodies:
        assert project.push(body).is_success
    stored, refused = contents(project.server.database), 0
    for _ in range(rounds):
        damage = draw.choice([with_odd_field, with_odd_field, with_odd_bytes, with_odd_scores])
        reply = project.push(damage(draw.choice(bodies), draw))
        assert reply.status_code in (200, 422), reply.text
        if reply.is_success:
            assert project.owner.get(reply.json()["url"]).is_success
        refused += reply.is_error
    now = contents(project.server.database)
    assert (now["runs"], now["scores"]) == (stored["runs"], stored["scores"])
    # A run's name or tool is the developer's to choose, so a report can be new. Its answer cannot.
    for row in now["results"] - stored["results"]:
        decisions = json.loads(row.manifest)["report"]["decisions"]
        assert decisions == dossiers[1].record.model_dump(mode="json")["decisions"]
    assert refused > rounds / 2


def test_damaged_pushes(project):
    # Each database meets different damage.
    fuzz(project, seed="://" in project.server.database, rounds=ROUNDS)
