import subprocess

import httpx
import pytest
from typer.testing import CliRunner

from schemas.errors import UsageError
from stream.cli import app
from stream.console import address
from tests.sites import eventually

pytestmark = pytest.mark.services


def test_the_console_serves_those_whom_the_commands_let_in(site):
    def call(*arguments):
        return CliRunner().invoke(app, arguments, env=site.environment, catch_exceptions=False).stdout.strip()

    token = call("tokens", "create", "grafana", "--role", "auditor")
    link = call("accounts", "add", "Ada Lovelace")
    console = site.start("console", stderr=subprocess.PIPE)
    assert address(site.settings) in next(line for line in console.stderr if "console is at" in line)

    def status(url, **headers):
        try:
            return httpx.get(url, headers=headers, timeout=120, trust_env=False).status_code
        except httpx.ConnectError:
            return None

    assert eventually(lambda: status(link)) == 200
    assert status(address(site.settings), authorization=f"Bearer {token}") == 200
    call("tokens", "revoke", "grafana")
    assert status(address(site.settings), authorization=f"Bearer {token}") == 401
    with pytest.raises(UsageError, match="already"):
        call("accounts", "add", "ada lovelace")
