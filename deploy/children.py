"""Start programs that die with their parent and, where asked, give up being root."""

import ctypes
import os
import signal
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from schemas.errors import ServiceError

NOBODY = 65534

_PR_SET_PDEATHSIG, _PR_CAPBSET_READ, _PR_SET_SECUREBITS, _PR_SET_NO_NEW_PRIVS = 1, 23, 28, 38
_PR_CAP_AMBIENT, _PR_CAP_AMBIENT_RAISE = 47, 2
_SECBIT_NO_SETUID_FIXUP = 4
_CAP_DAC_OVERRIDE, _CAP_DAC_READ_SEARCH = 1, 2
_CAPABILITY_VERSION_3 = 0x20080522


@dataclass(frozen=True)
class Child:
    """A command. It sees only `environment`, so the user's PGPORT or JAVA_TOOL_OPTIONS cannot steer it."""

    arguments: tuple[str | Path, ...]
    folder: Path
    environment: Mapping[str, str] = field(default_factory=dict)
    as_nobody: bool = False
    abort_signal: signal.Signals = signal.SIGKILL

    def start(self, *inherited: int) -> subprocess.Popen[str]:
        """The child gets `abort_signal` when the calling thread ends. Its output must be read."""
        try:
            return subprocess.Popen(
                self.arguments,
                cwd=self.folder,
                env={"PATH": os.defpath, "LC_ALL": "C.UTF-8", "TZ": "UTC", **self.environment},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
                pass_fds=inherited,
                umask=0o077,
                preexec_fn=partial(self._confine, ctypes.CDLL(None), os.getpid()),
            )
        except subprocess.SubprocessError as error:
            cure = "run as an ordinary user, or grant SETUID, SETGID, SETPCAP and DAC_OVERRIDE"
            raise ServiceError(f"root may not change to the user nobody here: {cure}") from error

    def run(self, *inherited: int, stdin: str = "") -> None:
        with self.start(*inherited) as process:
            output, _ = process.communicate(stdin)
        if process.returncode:
            raise ServiceError(f"{Path(self.arguments[0]).name} failed: {' '.join(output.split())[-1000:]}")

    def _confine(self, libc: ctypes.CDLL, parent: int) -> None:
        if self.as_nobody:
            _become_nobody(libc)
        _check(libc.prctl(_PR_SET_PDEATHSIG, self.abort_signal, 0, 0, 0))  # a change of user would clear it
        if os.getppid() != parent:
            os._exit(1)


def _become_nobody(libc: ctypes.CDLL) -> None:
    """Keep one capability: the one that reaches files below a closed folder such as /root."""
    in_docker = libc.prctl(_PR_CAPBSET_READ, _CAP_DAC_READ_SEARCH, 0, 0, 0) != 1  # it grants only the wider
    capability = _CAP_DAC_OVERRIDE if in_docker else _CAP_DAC_READ_SEARCH
    # Carries the capability over the change of user, and makes access(2) heed it.
    _check(libc.prctl(_PR_SET_SECUREBITS, _SECBIT_NO_SETUID_FIXUP, 0, 0, 0))
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)
    effective_permitted_inheritable = (ctypes.c_uint32 * 6)(*[1 << capability] * 3)
    _check(libc.capset(header, effective_permitted_inheritable))
    _check(libc.prctl(_PR_CAP_AMBIENT, _PR_CAP_AMBIENT_RAISE, capability, 0, 0))
    _check(libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))


def _check(result: int) -> None:
    if result:
        raise PermissionError
