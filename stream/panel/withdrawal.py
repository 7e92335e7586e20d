"""A viewer takes their consent back."""

from schemas.errors import UsageError
from schemas.values import storable
from stream.audit.erasure import Erased, erase_items
from stream.panel import samples
from stream.store.archive import Archive
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)


def withdraw(archive: Archive, viewer: str, by: str = "the operator", reason: str | None = None) -> Erased:
    """End their link and viewings, and erase their features, series and ratings.

    An item under a legal hold stays. Call this again once the hold is released.
    """
    with archive.database.connection() as transaction:
        if not transaction.execute(SQL["withdraw"], [storable(viewer)]).rowcount:
            raise UsageError(f"no viewer is called {viewer}; audit.viewers lists them")
        viewings = [viewing for (viewing,) in transaction.execute(SQL["erase_viewings"], [viewer])]
        transaction.execute(SQL["recall_switches"], [viewings])
        items = samples.of_viewer(transaction, viewer)
        return erase_items(transaction, items, by=by, cause="withdrawal", reason=reason)
