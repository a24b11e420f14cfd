"""Every route, as everyone. A route that is not listed here fails the test."""

from contextlib import closing

import pytest
from fastapi.routing import iter_route_contexts

from oloproof_web.workspace.app import create_app
from oloproof_web.workspace.site import Settings, Site
from oloproof_web.workspace.storage.database import Database
from tests.web.workspace import pushes
from tests.web.workspace.hosts import Person, contents

P = "/projects/{project}"
SELECTION = P + "/candidates/{selection_id}"
ROLES = ["viewer", "member", "admin", "owner"]
WHO = ["stranger", "outsider", *ROLES]
LEAST = {
    "stranger": [
        "GET /health",
        "GET /sign-in",
        "POST /sign-in",
        "GET /join/{secret}",
        "POST /join/{secret}",
        "GET /reset/{secret}",
        "POST /reset/{secret}",
        "GET /evidence/{secret}",
    ],
    "outsider": ["GET /", "GET /account", "POST /account", "POST /sign-out"],
    "viewer": [
        f"GET {P}",
        f"GET {P}/runs",
        f"GET {P}/runs/{{run_id}}",
        f"GET {P}/comparisons",
        f"GET {P}/comparisons/{{report_id}}",
        f"GET {P}/candidates",
        f"GET {SELECTION}",
        f"GET {P}/members",
    ],
    "member": [
        f"GET {P}/tokens",
        f"POST {P}/tokens",
        f"POST {P}/tokens/{{key}}/revoke",
        f"GET {P}/upload",
        f"POST {P}/upload",
        f"POST {P}/api/held",
        f"POST {P}/api/push",
    ],
    "admin": [
        f"POST {P}/members",
        f"POST {P}/members/{{key}}/role",
        f"POST {P}/members/{{key}}/remove",
        f"POST {P}/invitations/{{key}}/revoke",
        f"GET {SELECTION}/evidence",
        f"POST {SELECTION}/evidence",
        f"POST {SELECTION}/evidence/{{key}}/revoke",
    ],
    "owner": ["POST /"],
}
ROUTES = {route: least for least, routes in LEAST.items() for route in routes}
FORMS = [route for route in ROUTES if route.startswith("POST") and "/api/" not in route]


def test_every_route_is_listed(tmp_path):
    with closing(Database(str(tmp_path / "unused"))) as database:
        app = create_app(Site(database, Settings("http://localhost", 1, 1, 2, 1024)))
    served = {f"{method} {r.path}" for r in iter_route_contexts(app.routes) for method in r.methods}

    assert served == set(ROUTES)


class Scene:
    """A project with something of every kind in it, and someone of every kind with a token."""

    def __init__(self, owner):
        self.project = project = owner.new_project()
        elsewhere = owner.new_project()
        selection = pushes.selection()
        self.parameters = {
            "project": project.path.rpartition("/")[2],
            "selection_id": project.push(pushes.body_of(selection)).json()["id"],
            "report_id": project.push(pushes.body_of(pushes.comparison())).json()["id"],
            "run_id": selection.runs[0].id,
            "key": 10**6,
            "secret": "unknown",
        }
        self.people = {"stranger": Person(owner.server), "outsider": elsewhere.invite("admin")}
        token = self.people["outsider"].secret_from(f"{elsewhere.path}/tokens", label="theirs")
        self.tokens = {"stranger": "olp_guess", "outsider": token}
        for role in ROLES:
            # A viewer can have a token only from before they were made one.
            person = self.people[role] = project.invite("member")
            self.tokens[role] = person.secret_from(f"{project.path}/tokens", label="theirs")
            owner.submit(f"{project.path}/members/{project.key_of(person)}/role", role=role)

    def ask(self, who, route):
        method, path = route.format(**self.parameters).split()
        person = self.people[who]
        if "/api/" in path:
            return person.post(path, headers={"Authorization": f"Bearer {self.tokens[who]}"})
        return person.get(path) if method == "GET" else person.submit(path)


def refusal_for(who, route):
    if "/api/" in route:
        return 403 if who in ROLES else 401
    if who == "stranger":
        return 303
    return 404 if who == "outsider" and P in route else 403


def test_each_route_lets_in_those_it_should_and_no_others(owner):
    scene = Scene(owner)
    before = contents(owner.server.database)
    for route in sorted(ROUTES, key=lambda route: route == "POST /sign-out"):
        if route == "POST /sign-out":
            # Every form went empty, so none of them had anything to do.
            assert contents(owner.server.database) == before
        for who in WHO:
            reply = scene.ask(who, route)
            is_sent_away = reply.headers.get("location", "").startswith("/sign-in?")
            if WHO.index(who) < WHO.index(ROUTES[route]):
                assert reply.status_code == refusal_for(who, route), (who, route)
                assert is_sent_away == (reply.status_code == 303)
                assert "medium" not in reply.text
            elif "{secret}" in route:
                assert reply.status_code == 404, (who, route)
            else:
                assert reply.status_code in (200, 303, 422), (who, route)
                assert not is_sent_away


def test_no_form_works_from_another_site(project):
    own_key, anothers_key = project.owner.form_key, Person(project.server).form_key
    name = project.path.rpartition("/")[2]
    forgeries = [
        {"data": {}},
        {"data": {"form_key": anothers_key}},
        {"data": {"form_key": own_key}, "headers": {"Sec-Fetch-Site": "cross-site"}},
        {"data": {"form_key": own_key}, "headers": {"Sec-Fetch-Site": "same-site"}},
    ]
    for route in FORMS:
        path = route.split()[1].format(project=name, selection_id="sel_0", key=1, secret="any")
        for forgery in forgeries:
            reply = project.owner.post(path, **forgery)
            assert (reply.status_code, "not from here" in reply.text) == (403, True), route


def test_a_cookie_cannot_push_and_a_token_cannot_read(project):
    assert project.owner.post(f"{project.path}/api/push").status_code == 401
    bearer = {"Authorization": f"Bearer {project.token}"}
    assert Person(project.server).get(f"{project.path}/runs", headers=bearer).status_code == 303


def test_a_project_of_ones_own_is_no_way_into_another(project):
    selection = pushes.selection()
    url = project.push(pushes.body_of(selection)).json()["url"]
    project.owner.secret_from(f"{url}/evidence", label="a customer")
    project.owner.secret_from(f"{project.path}/members", label="a colleague", role="member")
    member = project.key_of(project.invite("member"))
    (token,) = project.owner.keys_on(f"{project.path}/tokens", "revoke")
    (link,) = project.owner.keys_on(f"{url}/evidence", "revoke")
    (invitation,) = project.owner.keys_on(f"{project.path}/members", "revoke")
    mine = project.owner.new_project()
    assert mine.owner.get(f"{mine.path}/runs/{selection.runs[0].id}").status_code == 404
    assert mine.owner.get(f"{mine.path}/candidates/{selection.record.id}").status_code == 404
    assert mine.push(pushes.body_of(selection), token=project.token).status_code == 401
    mine.push(pushes.body_of(selection))
    before = contents(project.server.database)

    for path in (
        f"tokens/{token}/revoke",
        f"invitations/{invitation}/revoke",
        f"members/{member}/remove",
        f"candidates/{selection.record.id}/evidence/{link}/revoke",
    ):
        mine.owner.submit(f"{mine.path}/{path}")

    assert contents(project.server.database) == before


@pytest.mark.parametrize(
    "path", ["/projects/%00", "{}/runs/run_%00", "{}/runs?page=0", "{}/runs?page=" + "9" * 30, "/x"]
)
def test_an_odd_address_is_not_found(project, path):
    assert project.owner.get(path.format(project.path)).status_code == 404
