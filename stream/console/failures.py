"""Turn a failure into a page for a person, or JSON for a program."""

import logging
from urllib.parse import urlencode, urlsplit

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.exceptions import HTTPException

from schemas.errors import ServiceError, UnreadableError, UsageError
from stream.console.rendering import go_to, render
from stream.outages import OUTAGES

log = logging.getLogger(__name__)

_OUTAGES = (ServiceError, *OUTAGES)
_HEADINGS = {403: "Not allowed", 404: "Not found", 429: "Too many tries", 503: "Not available just now"}


def explain_failures(app: FastAPI) -> None:
    for kind in (HTTPException, RequestValidationError, UsageError, UnreadableError, *_OUTAGES):
        app.add_exception_handler(kind, _respond)


def _respond(request: Request, error: Exception) -> Response:
    status, reason = _diagnose(error)
    headers = error.headers if isinstance(error, HTTPException) else None
    if "text/html" not in request.headers.get("accept", ""):
        return JSONResponse({"detail": reason}, status, headers)
    if status == 401:
        query = f"?{request.url.query}" if request.url.query else ""
        back = request.url.path + query if request.method == "GET" else "/"
        return RedirectResponse("/login" if back == "/" else f"/login?{urlencode({'next': back})}", 303)
    came_from = urlsplit(request.headers.get("referer", ""))
    if status == 422 and request.method == "POST" and came_from.path:
        return go_to(request, f"{came_from.path}?{came_from.query}".rstrip("?"), fault=reason)
    return render(
        request, "failure.html", status, heading=_HEADINGS.get(status, "That did not work"), reason=reason
    )


def _diagnose(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, RequestValidationError):
        faults = (f"{str(fault['loc'][-1])[:100]}: {fault['msg'][:200]}" for fault in error.errors()[:5])
        return 422, "; ".join(faults)
    if isinstance(error, _OUTAGES):
        log.warning("a service failed: %s", error)
        return 503, "a service that mediawatch needs is away; try again shortly. The log says more"
    return 422, str(error)
