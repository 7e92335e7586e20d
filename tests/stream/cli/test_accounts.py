import subprocess

import httpx
import pytest

from stream.console import address
from tests.sites import eventually

pytestmark = pytest.mark.services


def test_the_console_serves_those_whom_the_commands_let_in(site):
    token = site.call("tokens", "create", "grafana", "--role", "auditor").stdout.strip()
    link = site.call("accounts", "add", "Ada Lovelace").stdout.strip()
    console = site.start("console", stderr=subprocess.PIPE)
    assert address(site.settings) in next(line for line in console.stderr if "console is at" in line)

    def status(url, **headers):
        try:
            return httpx.get(url, headers=headers, timeout=120, trust_env=False).status_code
        except httpx.ConnectError:
            return None

    assert eventually(lambda: status(link)) == 200
    assert status(address(site.settings), authorization=f"Bearer {token}") == 200
    site.call("tokens", "revoke", "grafana")
    assert status(address(site.settings), authorization=f"Bearer {token}") == 401
    assert "already" in site.call("accounts", "add", "ada lovelace", status=2).stderr
