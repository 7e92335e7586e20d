"""Find the processes of one home, and wait for what they do."""

from contextlib import suppress
from pathlib import Path

import psutil
from tenacity import retry, stop_after_delay, wait_fixed


def processes(home):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if Path(process.cwd()).is_relative_to(home) or _is_keeper(process, home):
                found.append(process)
    return found


def keeper(home):
    (found,) = [process for process in processes(home) if _is_keeper(process, home)]
    return found


def server(home):
    (found,) = keeper(home).children()
    return found


def listening(home):
    sockets = [each for process in processes(home) for each in process.net_connections("all")]
    return {each.laddr for each in sockets if each.status == psutil.CONN_LISTEN}


def eventually(check):
    return retry(stop=stop_after_delay(90), wait=wait_fixed(0.1), reraise=True)(check)()


def assert_nothing_runs(home):
    assert processes(home) == []


def _is_keeper(process, home):
    arguments = process.cmdline()
    return "deploy.keeper" in arguments and Path(arguments[-1]).parent == home
