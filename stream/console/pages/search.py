"""The search page. With nothing to look for, it lists the archive."""

from datetime import date
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field
from starlette.datastructures import UploadFile

from schemas.errors import UsageError
from schemas.values import FeedName, Label
from stream.console.access import Reader, TheSystem
from stream.console.item.stretches import Stretch
from stream.console.rendering import go_to, render
from stream.console.sought import SoughtFields, packed
from stream.console.trends import flagged_tasks
from stream.console.wording import link
from stream.console.workshop import TheWorkshop
from stream.search import hits, pictures, texts
from stream.search.encoding import encode
from stream.search.index import index_sizes
from stream.store.database import one_snapshot
from stream.store.status import feed_counts

router = APIRouter(prefix="/search")

PER_PAGE, PER_PREVIEW, MOST_PAGES = 24, 12, 40
MAX_PICTURE_BYTES = 64 * 2**20


class SearchFields(SoughtFields):
    within: Literal["pictures", "text"] | None = None
    feed: FeedName | None = None
    kind: hits.SearchedKind | None = None
    flagged: Label | None = None
    since: date | None = Field(None, lt=hits.LAST_DAY)
    until: date | None = Field(None, lt=hits.LAST_DAY)
    rejected: bool = False
    exact: bool = False
    page: int = Field(1, ge=1, le=MOST_PAGES)


@router.get("")
def search_page(
    request: Request,
    _: Reader,
    system: TheSystem,
    workshop: TheWorkshop,
    asked: Annotated[SearchFields, Query()],
) -> Response:
    filters = hits.Filters(**asked.model_dump(include=set(hits.Filters.model_fields)))
    within = asked.within if asked.words else "pictures" if asked.given else "newest"
    shown = PER_PAGE if within else PER_PREVIEW
    # One more than is shown tells whether there is another page.
    window = (shown + 1, (asked.page - 1) * shown)
    found: dict[str, list[hits.Hit]] = {}
    with system.database.connection() as connection:
        feeds, tasks = [each.feed for each in feed_counts(connection)], flagged_tasks(connection)
        has_pictures, indexed = pictures.has_pictures(connection), bool(index_sizes(connection))
        if within == "newest":
            found["newest"] = hits.newest(connection, filters, *window, rejected=asked.rejected)
        elif within != "pictures":
            found["text"] = texts.containing(connection, asked.words, filters, *window)
    if within in (None, "pictures"):
        found["pictures"] = []
        if has_pictures:
            vector = asked.sought(system, workshop).vector
            with one_snapshot(system.database) as snapshot:
                found["pictures"] = pictures.nearest(snapshot, vector, filters, *window, exact=asked.exact)
    return render(
        request,
        "search.html",
        asked=asked,
        query=asked.given | dict(filters) | {"rejected": asked.rejected, "exact": asked.exact},
        within=within,
        found=found,
        shown=shown,
        approximate=indexed and not asked.exact,
        last_page=MOST_PAGES,
        feeds=feeds,
        tasks=tasks,
        places=lambda text: [Stretch(*place) for place in texts.places(text, asked.words)],
    )


@router.post("", max_body_size=MAX_PICTURE_BYTES)
async def search_by_picture(
    request: Request, _: Reader, system: TheSystem, workshop: TheWorkshop
) -> Response:
    async with request.form(max_files=1) as form:
        if not isinstance(file := form.get("picture"), UploadFile) or not file.filename:
            raise UsageError("choose a picture to search by")
        picture = await file.read()
    vector = await run_in_threadpool(
        lambda: encode(workshop.analyst("search"), system.settings.models, picture)
    )
    filters = {name: request.query_params.get(name) for name in hits.Filters.model_fields}
    return go_to(request, link("/search", dict(filters), picture=packed(vector)))
