"""Send traffic through faults, and check the books."""

import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

from tests.chaos import books
from tests.chaos.faults import Faults
from tests.chaos.rig import CHEAP, open_rig
from tests.chaos.traffic import open_traffic

# A frame that expires or a viewing that is abandoned is meant to differ from an undisturbed run.
SETTINGS = """
panel = { frame_retention_s = 600, abandoned_s = 3600 }
alerts.lag_seconds = 20
"""


def run_chaos(folder, disk, faults, posts, seed):
    """Each of the named faults gets an equal share of the posts, a page, a film and a viewing."""
    with open_rig(folder, disk, SETTINGS, CHEAP) as rig, open_traffic(rig) as traffic:
        rig.start_up()
        undisturbed = _undisturbed_panel(rig, traffic, len(faults))
        causes, began = Faults(rig, traffic, Random(seed)), time.monotonic()
        for number, fault in enumerate(faults):
            print(f"{time.monotonic() - began:5.0f} s  {number + 1:3}  {fault.replace('_', ' ')}", flush=True)
            with ThreadPoolExecutor(8) as pool:
                sending = list(map(pool.submit, traffic.senders(-(-posts // len(faults)), number)))
                getattr(causes, fault)()
                for sender in sending:
                    sender.result()
        books.settle(rig, traffic.expected)
        books.check(rig, traffic.expected, undisturbed)
        rows = [row for row in traffic.expected if row.feed != "calm"]
        print(
            f"The books are right after {len(faults)} faults: {len(rows):,} items, "
            f"{sum(row.status == 'rejected' for row in rows)} of them bad and rejected; "
            f"{sum(row.alerts for row in rows):,} alerts; "
            f"{len(undisturbed)} viewings, {sum(bool(row[-1]) for row in undisturbed)} of them switched."
        )


def _undisturbed_panel(rig, traffic, viewings):
    """Its viewers then withdraw, which leaves the panel as it was."""
    for number in range(viewings):
        traffic.watch("calm", number)
    state = rig.sql(books.RECOMMENDATION_STATE)
    traffic.withdraw("calm")
    return state
