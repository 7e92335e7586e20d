"""Pages. Jinja escapes every value, so users' text stays text."""

import base64
import hashlib
import re
from pathlib import Path

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from stream.clips import CLIP_SECONDS
from stream.console import wording
from stream.console.headers import POLICY
from stream.console.item.dossier import quoted
from stream.console.item.stretches import marked
from stream.wording import count_of

STATIC = {path.name: path.read_bytes() for path in sorted(Path(__file__).with_name("static").iterdir())}

_VERSION = hashlib.sha256(b"".join(STATIC.values())).hexdigest()[:12]
# Whoever has not logged in can fetch nothing, so the login page carries its style in itself.
_STYLE_HASH = base64.b64encode(hashlib.sha256(STATIC["base.css"]).digest()).decode()
_DOOR_POLICY = POLICY.replace("style-src 'self'", f"style-src 'sha256-{_STYLE_HASH}'")

_TEMPLATES = Environment(
    loader=PackageLoader("stream.console"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters |= {
    name: getattr(wording, name)
    for name in ("age", "clock", "day", "day_and_time", "number", "sentence", "task_words")
}
_TEMPLATES.filters["count_of"] = count_of
_TEMPLATES.globals |= {
    "link": wording.link,
    "marked": marked,
    "quoted": quoted,
    "CLIP_SECONDS": CLIP_SECONDS,
    "KINDS": wording.KINDS,
    "VERSION": _VERSION,
    "BASE_STYLE": Markup(STATIC["base.css"].decode()),
}


def render(request: Request, template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    caller = getattr(request.state, "caller", None)
    user = caller if caller and caller.role != "sender" else None
    messages = {kind: request.session.pop(kind, None) for kind in ("notice", "fault")}
    shared = {"user": user, "path": request.url.path, **messages}
    html = _TEMPLATES.get_template(template).render(shared | values)
    return HTMLResponse(html, status, None if user else {"Content-Security-Policy": _DOOR_POLICY})


def go_to(
    request: Request, path: str, notice: str | None = None, fault: str | None = None
) -> RedirectResponse:
    """Redirect within the console, with a line for the next page to show."""
    for kind, message in (("notice", notice), ("fault", fault)):
        if message:
            request.session[kind] = message[:300]
    return RedirectResponse(path if re.match(r"/(?![/\\\s])", path) else "/", 303)
