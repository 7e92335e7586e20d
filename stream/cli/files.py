"""`run`, `analyze` and `send`."""

import json
from collections import Counter
from contextlib import closing

from typer import Exit

from stream.cli.options import FilesCall, takes_files
from stream.failures import SOME_REJECTED


@takes_files
def run(call: FilesCall) -> None:
    """Score files through Kafka into Postgres, starting whatever is not running."""
    raise Exit(SOME_REJECTED if score_streamed(call) else 0)


def score_streamed(call: FilesCall) -> int:
    """Print the results, and return how many were rejected."""
    from stream.cli.printing import print_results, progress_bars
    from stream.ingest.streamed import run_files
    from stream.system import open_system

    with (
        open_system(call.settings) as system,
        progress_bars("Sending", "Scoring") as (sent, scored),
        closing(run_files(system, call.files, call.reading, sent, scored)) as results,
    ):
        return print_results(results, call.as_json)


@takes_files
def analyze(call: FilesCall) -> None:
    """Score files with no Kafka or Postgres. Nothing is recorded."""
    from stream.cli.printing import print_results, progress_bars
    from stream.ingest.local import analyse_files

    with (
        progress_bars("Scoring") as (scored,),
        closing(analyse_files(call.settings, call.files, call.reading, scored)) as results,
    ):
        rejected = print_results(results, call.as_json)
    raise Exit(SOME_REJECTED if rejected else 0)


@takes_files
def send(call: FilesCall) -> None:
    """Hand files to the agents, and return once they cannot be lost."""
    from stream.cli.printing import counted, place_of, plain, progress_bars
    from stream.ingest.streamed import send_files
    from stream.store.presence import running_agents
    from stream.system import open_system

    accepted: Counter[str] = Counter()
    rejected = 0
    with open_system(call.settings) as system, progress_bars("Sending") as (sent,):
        for receipts in send_files(system, call.files, call.reading, sent):
            for receipt in receipts:
                if receipt.rejection:
                    rejected += 1
                else:
                    accepted[receipt.kind] += 1
                if call.as_json:
                    line = {"item": str(receipt.item), "source": receipt.file, "part": receipt.part}
                    status = "rejected" if receipt.rejection else "accepted"
                    print(
                        json.dumps(
                            line | {"kind": receipt.kind, "status": status, "reason": receipt.rejection}
                        )
                    )
                elif receipt.rejection:
                    print(plain(f"{place_of(receipt.file, receipt.kind, receipt.part)}: {receipt.rejection}"))
        with system.database.connection() as connection:
            unattended = accepted.keys() - running_agents(connection)
    if not call.as_json:
        print(f"Accepted {counted(accepted)}; rejected {rejected}.")
        if unattended:
            print("No agent is running for them yet. They wait until `mediawatch up` starts one.")
    raise Exit(SOME_REJECTED if rejected else 0)
