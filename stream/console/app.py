"""The one web application: the console's pages, the ingest API, the viewer's page and metrics."""

import hmac
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from fastapi import FastAPI
from starlette.middleware.sessions import SessionMiddleware

from stream.alerts import metrics
from stream.console import health
from stream.console.failures import explain_failures
from stream.console.headers import SafeHeaders
from stream.console.pages import PAGES
from stream.console.workshop import Workshop
from stream.ingest import api
from stream.panel import routes as panel
from stream.system import System

MAX_BODY_BYTES = 2**20
"""For every route that states no limit of its own."""


def create_app(system: System) -> FastAPI:
    app = FastAPI(
        openapi_url=None,
        lifespan=_lifespan,
        max_body_size=MAX_BODY_BYTES,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.system, app.state.workshop = system, Workshop(system)
    for area in (health, *PAGES, api, panel, metrics):
        app.include_router(area.router)
    explain_failures(app)
    _add_cookie(app, system)
    app.add_middleware(SafeHeaders)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    with closing(app.state.workshop):
        yield


def _add_cookie(app: FastAPI, system: System) -> None:
    def derived(purpose: str) -> str:
        return hmac.digest(system.identifier.key, purpose.encode(), "sha256").hex()

    settings = system.settings.console
    app.add_middleware(
        SessionMiddleware,
        secret_key=derived("cookie signature"),
        # Browsers share cookies among the ports of a host, where several installations may live.
        session_cookie=f"mediawatch_{derived('cookie name')[:8]}",
        max_age=round(settings.login_hours * 3600),
        https_only=(settings.url or "").startswith("https:"),
    )
