"""Projects, and who may do what in each."""

from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, insert, select, update
from sqlalchemy.exc import IntegrityError

from oloproof import InputError, quoted
from oloproof_web.workspace.storage.tables import accounts, invitations, members, projects

Role = Literal["viewer", "member", "admin", "owner"]
ROLES: tuple[Role, ...] = ("viewer", "member", "admin", "owner")


class Member(NamedTuple):
    """An account in a project. Whatever reads or changes a project's data takes one."""

    project: int
    project_name: str
    account: int
    name: str
    role: Role

    @property
    def path(self) -> str:
        return f"/projects/{self.project_name}"

    @property
    def roles_managed(self) -> tuple[Role, ...]:
        """The roles that this member may give and take away."""
        return ROLES[: ROLES.index(self.role) + 1] if self.is_at_least("admin") else ()

    def is_at_least(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)


def create(db: Connection, name: str, owner: int) -> None:
    try:
        project = db.execute(insert(projects).values(name=name).returning(projects.c.key))
    except IntegrityError:
        raise InputError(f"There is already a project {quoted(name)}. Name it anew.") from None
    admit(db, project.scalar_one(), owner, "owner")


def lock(db: Connection, project: int) -> None:
    """Make the project's other writers wait for this transaction, as SQLite's always do."""
    db.execute(select(projects).where(projects.c.key == project).with_for_update(key_share=True))


def admit(db: Connection, project: int, account: int, role: Role) -> None:
    """Add a member. One who is there already keeps their role."""
    lock(db, project)
    if not find(db, members.c.project == project, members.c.account == account):
        db.execute(insert(members).values(project=project, account=account, role=role))


def membership(db: Connection, project_name: str, account: int) -> Member | None:
    found = find(db, projects.c.name == project_name, members.c.account == account)
    return found[0] if found else None


def memberships(db: Connection, account: int) -> list[Member]:
    return find(db, members.c.account == account)


def colleagues(db: Connection, member: Member) -> list[Member]:
    return find(db, members.c.project == member.project)


def find(db: Connection, *conditions: ColumnElement[bool]) -> list[Member]:
    query = (
        select(projects.c.key, projects.c.name, accounts.c.key, accounts.c.name, members.c.role)
        .select_from(members.join(projects).join(accounts))
        .order_by(projects.c.name, accounts.c.name)
    )
    return [Member._make(row) for row in db.execute(query.where(*conditions))]


def require_managed(by: Member, role: str) -> Role:
    for managed in by.roles_managed:
        if managed == role:
            return managed
    raise InputError(f"Your role cannot give or take away the role {quoted(role)}.")


def set_role(db: Connection, by: Member, account: int, role: str | None) -> None:
    """Change a member's role or, with None, remove them. Their open invitations lapse."""
    lock(db, by.project)
    roles = {member.account: member.role for member in colleagues(db, by)}
    if account not in roles:
        raise InputError("That account is no longer a member.")
    was = require_managed(by, roles.pop(account))
    if role == was:
        return
    if "owner" not in roles.values():
        raise InputError("A project needs an owner. Make someone else one first.")
    theirs = (invitations.c.project == by.project, invitations.c.account == account)
    db.execute(delete(invitations).where(*theirs))
    row = (members.c.project == by.project, members.c.account == account)
    if role is None:
        db.execute(delete(members).where(*row))
    else:
        db.execute(update(members).where(*row).values(role=require_managed(by, role)))
