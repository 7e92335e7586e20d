"""What a route asks for: the system, and a caller with the right role."""

from dataclasses import dataclass
from typing import Annotated, get_args
from urllib.parse import urlsplit

from fastapi import Depends, HTTPException, Request

from schemas.console import AccountRole, Role
from stream.console import logins, tokens
from stream.system import System

REVIEWERS: tuple[Role, ...] = ("admin", "reviewer")


@dataclass(frozen=True)
class Caller:
    name: str
    """An account's name, or `token:NAME`."""
    role: Role

    @property
    def may_review(self) -> bool:
        return self.role in REVIEWERS


async def _system(request: Request) -> System:
    system: System = request.app.state.system
    return system


TheSystem = Annotated[System, Depends(_system)]


def _caller(request: Request, system: TheSystem) -> Caller:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    holder = None
    if scheme.lower() == "bearer":
        with system.database.connection() as connection:
            holder = tokens.holder(connection, token.strip())
    elif login := request.session.get("login"):
        if request.method not in ("GET", "HEAD") and not comes_from_our_page(request, system):
            raise HTTPException(403, "this request did not come from the console's own page")
        with system.database.connection() as connection:
            holder = logins.holder(connection, login)
    if not holder:
        raise HTTPException(
            401, "log in, or send a token as `Authorization: Bearer TOKEN`", {"WWW-Authenticate": "Bearer"}
        )
    request.state.caller = caller = Caller(*holder)
    return caller


def comes_from_our_page(request: Request, system: System) -> bool:
    """Browsers say where a request comes from, in headers that no page can set."""
    if site := request.headers.get("sec-fetch-site"):
        return site == "same-origin"
    ours = [request.headers.get("host", ""), urlsplit(system.settings.console.url or "").netloc]
    origin = request.headers.get("origin", "").partition("://")[2]
    return bool(origin) and origin in ours


class Needs:
    def __init__(self, *roles: Role) -> None:
        self._roles = roles

    async def __call__(self, caller: Annotated[Caller, Depends(_caller)]) -> Caller:
        if caller.role not in self._roles:
            raise HTTPException(403, f"this needs the role {' or '.join(self._roles)}, not {caller.role}")
        return caller


Anyone = Annotated[Caller, Depends(_caller)]
Reader = Annotated[Caller, Depends(Needs(*get_args(AccountRole)))]
Reviewer = Annotated[Caller, Depends(Needs(*REVIEWERS))]
Sender = Annotated[Caller, Depends(Needs(*REVIEWERS, "sender"))]
Admin = Annotated[Caller, Depends(Needs("admin"))]
