"""Logging in and out, and setting a password."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Query, Request, Response

from schemas.errors import UsageError
from stream.console import accounts, logins
from stream.console.access import Reader, TheSystem, comes_from_our_page
from stream.console.forms import Typed
from stream.console.rendering import go_to, render
from stream.system import System

router = APIRouter()

Password = Annotated[str, Form()]


def _not_from_elsewhere(request: Request, system: TheSystem) -> None:
    """Another site must not log a browser in to an account of its own choice."""
    from_a_browser = "origin" in request.headers or "sec-fetch-site" in request.headers
    if from_a_browser and not comes_from_our_page(request, system):
        raise HTTPException(403, "this request did not come from the console's own page")


def _link(secret: str, system: TheSystem) -> accounts.Link:
    with system.database.connection() as connection:
        if link := accounts.find_link(connection, secret):
            return link
    raise HTTPException(403, "this link has been used or has expired; log in, or ask an admin for a new one")


@router.get("/login")
def login_page(request: Request, back: Annotated[str, Query(alias="next")] = "/") -> Response:
    return render(request, "login.html", name="", back=back)


@router.post("/login", dependencies=[Depends(_not_from_elsewhere)])
def log_in(
    request: Request, system: TheSystem, name: Typed, password: Password, back: Typed = "/"
) -> Response:
    if account := _check_password(request, system, name, password):
        return _enter(request, system, account, back)
    return render(request, "login.html", 401, name=name, back=back, fault="the name or the password is wrong")


@router.get("/login/{secret}")
def link_page(request: Request, link: Annotated[accounts.Link, Depends(_link)]) -> Response:
    return render(request, "welcome.html", account=link.account)


@router.post("/login/{secret}", dependencies=[Depends(_link), Depends(_not_from_elsewhere)])
def use_link(
    request: Request, system: TheSystem, secret: str, password: Password, again: Password, name: Typed = ""
) -> Response:
    with system.database.connection() as transaction:
        account = accounts.use_link(transaction, secret, name, _typed_twice(password, again))
    return _enter(request, system, account, "/")


@router.post("/logout")
def log_out(request: Request, _: Reader, system: TheSystem) -> Response:
    with system.database.connection() as transaction:
        logins.end(transaction, request.session.pop("login", ""))
    return go_to(request, "/login", "you have logged out")


@router.get("/account")
def account_page(request: Request, _: Reader) -> Response:
    return render(request, "account.html")


@router.post("/account")
def change_password(
    request: Request,
    caller: Reader,
    system: TheSystem,
    current: Password,
    password: Password,
    again: Password,
) -> Response:
    if not _check_password(request, system, caller.name, current):
        raise UsageError("the current password is wrong")
    with system.database.connection() as transaction:
        accounts.set_password(transaction, caller.name, _typed_twice(password, again))
    return _enter(
        request, system, caller.name, "/account", "the password is changed, and other logins have ended"
    )


def _typed_twice(password: str, again: str) -> str:
    if password != again:
        raise UsageError("the two passwords differ; type the same one twice")
    return password


def _check_password(request: Request, system: System, name: str, password: str) -> str | None:
    try:
        return logins.check_password(
            system.database, name, password, request.client.host if request.client else ""
        )
    except logins.TooManyTriesError:
        wait = logins.WINDOW.seconds
        reason = f"there were too many wrong passwords; try again in {wait // 60} minutes"
        raise HTTPException(429, reason, {"Retry-After": str(wait)}) from None


def _enter(request: Request, system: System, account: str, path: str, notice: str | None = None) -> Response:
    with system.database.connection() as transaction:
        life = timedelta(hours=system.settings.console.login_hours)
        request.session["login"] = logins.begin(transaction, account, life)
    return go_to(request, path, notice)
