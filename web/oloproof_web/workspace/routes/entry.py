"""Getting in and out: signing in, accepting an invitation, and passwords."""

import re

from fastapi import APIRouter, Response

from oloproof import InputError
from oloproof_web.workspace.access import SignedIn, found
from oloproof_web.workspace.bodies import Fields, Form
from oloproof_web.workspace.storage import accounts, invitations, names, projects
from oloproof_web.workspace.storage.accounts import Account
from oloproof_web.workspace.storage.credentials import hash_password, is_password
from oloproof_web.workspace.storage.invitations import Invitation
from oloproof_web.workspace.visits import TheVisit, Visit

router = APIRouter()

_OWN_PATH = re.compile(r"(/[\w-]+)+", re.ASCII)
_SPENT = "This link has been used, has been revoked or has expired. Ask for a new one."


@router.get("/sign-in")
def sign_in_page(visit: TheVisit) -> Response:
    return visit.show("sign_in.html", name="")


@router.post("/sign-in")
def sign_in(visit: TheVisit, form: Form, next: str = "/") -> Response:
    try:
        account = _authenticated(visit, names.account_name(form["name"]), form["password"])
    except InputError as error:
        return visit.show("sign_in.html", error, name=form["name"])
    return visit.sign_in(account, then=next if _OWN_PATH.fullmatch(next) else "/")


@router.post("/sign-out")
def sign_out(visit: TheVisit, _account: SignedIn, _form: Form) -> Response:
    return visit.sign_out()


@router.get("/join/{secret}")
def invitation_page(visit: TheVisit, secret: str) -> Response:
    return visit.show("join.html", invitation=_invitation(visit, secret), form=Fields())


@router.post("/join/{secret}")
def join(visit: TheVisit, secret: str, form: Form) -> Response:
    invitation = _invitation(visit, secret)
    try:
        project_name = invitation.project_name or names.project_name(form["project"])
        password_hash = "" if visit.account else hash_password(form["password"])
        with visit.database.writing() as db:
            invitations.use_up(db, invitation)
            account = visit.account or accounts.create(
                db, names.account_name(form["name"]), password_hash
            )
            if invitation.project is None:
                projects.create(db, project_name, account.key)
            else:
                projects.admit(db, invitation.project, account.key, invitation.role)
    except InputError as error:
        return visit.show("join.html", error, invitation=invitation, form=form)
    return visit.sign_in(account, then=f"/projects/{project_name}")


@router.get("/account")
def account_page(visit: TheVisit, _account: SignedIn, changed: bool = False) -> Response:
    return visit.show("account.html", changed=changed)


@router.post("/account")
def change_password(visit: TheVisit, account: SignedIn, form: Form) -> Response:
    try:
        _authenticated(visit, account.name, form["current"])
        return _replace_password(visit, account, form["password"], then="/account?changed=true")
    except InputError as error:
        return visit.show("account.html", error, changed=False)


@router.get("/reset/{secret}")
def reset_page(visit: TheVisit, secret: str) -> Response:
    return visit.show("reset.html", name=_resetting(visit, secret).name)


@router.post("/reset/{secret}")
def reset(visit: TheVisit, secret: str, form: Form) -> Response:
    account = _resetting(visit, secret)
    try:
        return _replace_password(visit, account, form["password"], then="/")
    except InputError as error:
        return visit.show("reset.html", error, name=account.name)


def _authenticated(visit: Visit, name: str, password: str) -> Account:
    client = visit.request.client
    visit.site.rates.count_guess(name, client.host if client else "")
    with visit.database.reading() as db:
        account = accounts.named(db, name)
    if not is_password(password, account.password_hash if account else None) or account is None:
        raise InputError("The name or the password is wrong.")
    visit.site.rates.forget_guesses(name)
    return account


def _replace_password(visit: Visit, account: Account, password: str, then: str) -> Response:
    password_hash = hash_password(password)
    with visit.database.writing() as db:
        accounts.set_password(db, account, password_hash)
    return visit.sign_in(account, then)


def _invitation(visit: Visit, secret: str) -> Invitation:
    with visit.database.reading() as db:
        return found(invitations.find(db, secret), _SPENT)


def _resetting(visit: Visit, secret: str) -> Account:
    with visit.database.reading() as db:
        return found(accounts.of_reset(db, secret), _SPENT)
