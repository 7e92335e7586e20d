"""An admin's page of accounts and tokens."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response

from schemas.console import AccountRole, Role
from schemas.errors import UsageError
from stream.console import accounts, address, tokens
from stream.console.access import Admin, TheSystem
from stream.console.forms import Typed
from stream.console.rendering import go_to, render
from stream.system import System

router = APIRouter(prefix="/accounts")


@router.get("")
@router.get("/change")
@router.get("/tokens")
def accounts_page(request: Request, _: Admin, system: TheSystem) -> Response:
    """A page that shows a secret stays at its form's address, and a refused form leads back there."""
    return _page(request, system)


@router.post("")
def add_account(
    request: Request, _: Admin, system: TheSystem, name: Typed, role: Annotated[AccountRole, Form()]
) -> Response:
    with system.database.connection() as transaction:
        link = accounts.reset(transaction, accounts.add(transaction, name, role))
    return _page_with_link(request, system, name, link)


@router.post("/change")
def change_account(
    request: Request,
    caller: Admin,
    system: TheSystem,
    name: Typed,
    change: Annotated[AccountRole | Literal["close", "reset"], Form()],
) -> Response:
    if accounts.tidy_name(name).casefold() == caller.name.casefold():
        raise UsageError("you would lock yourself out; ask another admin to change your account")
    with system.database.connection() as transaction:
        if change == "close":
            accounts.close(transaction, name)
            return go_to(request, "/accounts", f"the account {name} is closed")
        if change != "reset":
            accounts.change_role(transaction, name, change)
            return go_to(request, "/accounts", f"the role of {name} is now {change}")
        link = accounts.reset(transaction, name)
    return _page_with_link(request, system, name, link)


@router.post("/tokens")
def create_token(
    request: Request, _: Admin, system: TheSystem, name: Typed, role: Annotated[Role, Form()]
) -> Response:
    with system.database.connection() as transaction:
        token = tokens.create(transaction, name, role)
    return _page(request, system, (f"The token {name}. Copy it now: it is not shown again.", token))


@router.post("/tokens/revoke")
def revoke_token(request: Request, _: Admin, system: TheSystem, name: Typed) -> Response:
    with system.database.connection() as transaction:
        tokens.revoke(transaction, name)
    return go_to(request, "/accounts", f"the token {name} is revoked")


def _page_with_link(request: Request, system: System, name: str, link: str) -> Response:
    label = f"Give this link to {name}. It sets the password once, within {accounts.LINK_LIFE.days} days."
    return _page(request, system, (label, address(system.settings) + link))


def _page(request: Request, system: System, secret: tuple[str, str] | None = None) -> Response:
    with system.database.connection() as connection:
        people, keys = accounts.accounts(connection), tokens.tokens(connection)
    return render(request, "accounts.html", accounts=people, tokens=keys, secret=secret)
