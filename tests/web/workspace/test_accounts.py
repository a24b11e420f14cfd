"""Getting in, staying out, and roles."""

import re
from contextlib import closing
from datetime import timedelta

import pytest

from oloproof_web.workspace.storage import tables
from oloproof_web.workspace.storage.database import Database
from tests.web.workspace import pushes
from tests.web.workspace.hosts import PASSWORD, Person, contents

NEW_PASSWORD = "another made-up password"


def sign_in(person, password=PASSWORD, path="/sign-in"):
    browser = Person(person.server, person.name)
    return browser, browser.submit(path, name=person.name, password=password)


def is_signed_in(person):
    return person.get("/").status_code == 200


def invitation(project, role="member", by=None):
    return (by or project.owner).secret_from(f"{project.path}/members", label="someone", role=role)


def test_the_first_owners_link_works_once(owner):
    assert Person(owner.server).get(owner.server.setup_path).status_code == 404


def test_no_password_or_secret_is_stored(project):
    url = project.push(pushes.body_of(pushes.selection())).json()["url"]
    links = [invitation(project), project.owner.secret_from(f"{url}/evidence", label="a customer")]
    secrets = [PASSWORD, project.token, project.owner.cookies["oloproof"]]
    secrets += [link.rpartition("/")[2] for link in links]
    stored = contents(project.server.database)
    text = str([tuple(row) for rows in stored.values() for row in rows])

    assert "a customer" in text
    assert not [secret for secret in secrets if secret in text or secret in project.server.output()]
    assert all(row.password_hash.startswith("$argon2id$") for row in stored["accounts"])


def test_signing_in_takes_a_new_cookie_and_signing_out_ends_it(project):
    person = Person(project.server)
    person.get("/sign-in")
    before = person.cookies["oloproof"]
    reply = person.submit("/sign-in", name=" OWNER ", password=PASSWORD)
    during = person.cookies["oloproof"]
    assert is_signed_in(person)
    assert {"HttpOnly", "SameSite=lax"} <= set(reply.headers["set-cookie"].split("; "))
    person.submit("/sign-out")

    for cookie in (before, during):
        assert Person(project.server).get("/", headers={"Cookie": f"oloproof={cookie}"}).is_redirect


@pytest.mark.parametrize(
    ("asked", "given"), [("/account", "/account"), ("//example.com", "/"), ("/\\example.com", "/")]
)
def test_signing_in_leads_back_only_to_our_own_pages(owner, asked, given):
    assert sign_in(owner, path=f"/sign-in?next={asked}")[1].headers["location"] == given


def test_guessing_a_password_is_cut_off_after_ten_tries(project):
    person = project.invite("viewer")
    replies = [sign_in(person, "a wrong guess")[1] for _ in range(11)]

    assert [reply.status_code for reply in replies] == [422] * 10 + [429]
    assert 0 < int(replies[-1].headers["retry-after"]) <= 300
    assert sign_in(person)[1].status_code == 429
    assert is_signed_in(sign_in(project.owner)[0])


def test_changing_a_password_needs_the_old_one_and_ends_other_sessions(project):
    person = project.invite("viewer")
    elsewhere, _ = sign_in(person)
    assert person.submit("/account", current="a guess", password=NEW_PASSWORD).status_code == 422
    assert "at least 12" in person.submit("/account", current=PASSWORD, password="short").text

    person.submit("/account", current=PASSWORD, password=NEW_PASSWORD)

    assert (is_signed_in(person), is_signed_in(elsewhere)) == (True, False)
    assert not is_signed_in(sign_in(person)[0])
    assert is_signed_in(sign_in(person, NEW_PASSWORD)[0])


def test_the_host_can_reset_a_lost_password(project, cli):
    person, server = project.invite("viewer"), project.server
    where = ["--database", server.database, "--public-url", server.url]
    link = re.search(r"http\S+", cli("workspace", "reset-password", person.name, *where).stdout)[0]
    finder = Person(server)

    finder.submit(link, password=NEW_PASSWORD)

    assert (is_signed_in(finder), is_signed_in(person)) == (True, False)
    assert is_signed_in(sign_in(person, NEW_PASSWORD)[0])
    assert finder.get(link).status_code == 404
    assert cli("workspace", "reset-password", "nobody", *where).exit_code == 2


def test_an_invitation_outlives_a_bad_form_but_not_a_good_one(project):
    link, person = invitation(project), Person(project.server)

    assert "is taken" in person.submit(link, name="Owner", password=PASSWORD).text
    assert person.submit(link, name="a\0b", password=PASSWORD).status_code == 422
    assert person.submit(link, name="a newcomer", password=PASSWORD).status_code == 303
    assert Person(project.server).get(link).status_code == 404


def test_an_account_can_join_a_second_project_and_keeps_a_role_it_has(project):
    person = project.owner.new_project().invite("viewer")
    project.invite("admin", person)
    project.invite("viewer", person)

    assert "Create invitation" in person.get(f"{project.path}/members").text


def test_invitations_and_sessions_expire(project):
    person, link = project.invite("viewer"), invitation(project)
    with closing(Database(project.server.database)) as database, database.writing() as db:
        past = {"expires": tables.now() - timedelta(seconds=1)}
        db.execute(tables.invitations.update().values(past))
        theirs = tables.sessions.update().filter_by(account=int(project.key_of(person)))
        db.execute(theirs.values(past))

    assert person.get(link).status_code == 404
    assert not is_signed_in(person)


def test_a_revoked_invitation_or_token_is_dead(project):
    link = invitation(project)
    for page, kind in (("members", "invitations"), ("tokens", "tokens")):
        (key,) = project.owner.keys_on(f"{project.path}/{page}", "revoke")
        project.owner.submit(f"{project.path}/{kind}/{key}/revoke")

    assert Person(project.server).get(link).status_code == 404
    assert project.push(b"").status_code == 401


def test_a_member_can_neither_see_nor_revoke_anothers_token(project):
    member = project.invite("member")
    (key,) = project.owner.keys_on(f"{project.path}/tokens", "revoke")
    member.submit(f"{project.path}/tokens/{key}/revoke")

    assert member.keys_on(f"{project.path}/tokens", "revoke") == []
    assert project.owner.keys_on(f"{project.path}/tokens", "revoke") == [key]


def test_whoever_is_removed_leaves_no_token_or_invitation_behind(project):
    admin = project.invite("admin")
    token = admin.secret_from(f"{project.path}/tokens", label="theirs")
    link = invitation(project, "admin", by=admin)

    project.owner.submit(f"{project.path}/members/{project.key_of(admin)}/remove")

    assert admin.get(f"{project.path}/runs").status_code == 404
    assert admin.get(link).status_code == 404
    project.invite("member", admin)
    assert project.push(b"", token).status_code == 401


def test_an_admin_cannot_make_or_unmake_an_owner_and_the_last_owner_stays(project):
    admin, members = project.invite("admin"), f"{project.path}/members"
    admins_key, owners_key = project.key_of(admin), project.key_of(project.owner)
    before = contents(project.server.database)

    replies = [
        admin.submit(members, label="a friend", role="owner"),
        admin.submit(f"{members}/{admins_key}/role", role="owner"),
        admin.submit(f"{members}/{owners_key}/role", role="viewer"),
        admin.submit(f"{members}/{owners_key}/remove"),
        project.owner.submit(f"{members}/{owners_key}/role", role="admin"),
        project.owner.submit(f"{members}/{owners_key}/remove"),
    ]

    assert {reply.status_code for reply in replies} == {422}
    assert contents(project.server.database) == before


def test_a_projects_name_is_made_fit_for_an_address_and_is_not_given_twice(owner):
    assert owner.submit("/", name="Support Bot").headers["location"] == "/projects/support-bot"
    assert "already a project" in owner.submit("/", name="support-bot").text
    assert owner.submit("/", name="../x").status_code == 422
