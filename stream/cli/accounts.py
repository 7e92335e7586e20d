"""`console`, `accounts` and `tokens`."""

import sys
from contextlib import suppress
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from stream.cli.arguments import one_transaction

Name = Annotated[str, Argument(metavar="NAME", help="Its name.")]
AccountRoleName = Literal["admin", "reviewer", "auditor"]

account_commands = Typer(help="Keep the console's accounts.", no_args_is_help=True)
token_commands = Typer(help="Make and revoke API tokens.", no_args_is_help=True)


def console() -> None:
    """Serve the console alone, with no agents, until stopped."""
    from schemas.settings import load_settings
    from stream.console import announce, serve
    from stream.system import open_system

    settings = load_settings()
    with suppress(KeyboardInterrupt), open_system(settings, unattended=True) as system:
        announce(system)
        serve(settings)


@account_commands.command("list")
def list_accounts() -> None:
    """Show every account."""
    from stream.cli.printing import print_table
    from stream.console.accounts import accounts

    with one_transaction() as connection:
        rows = [[each.name, each.role, each.state] for each in accounts(connection)]
    print_table(["name", "role", "state"], rows)


@account_commands.command()
def add(name: Name, role: Annotated[AccountRoleName, Option(help="What it may do.")] = "reviewer") -> None:
    """Add an account, and print the one-time link that sets its password."""
    from stream.console import accounts

    with one_transaction() as transaction:
        link = accounts.reset(transaction, accounts.add(transaction, name, role))
    _print_link(link)


@account_commands.command()
def reset(name: Name) -> None:
    """End an account's password and logins, and print a link that sets a new one. Opens a closed account."""
    from stream.console import accounts

    with one_transaction() as transaction:
        link = accounts.reset(transaction, name)
    _print_link(link)


@account_commands.command()
def role(
    name: Name, role: Annotated[AccountRoleName, Argument(metavar="ROLE", help="admin, reviewer or auditor.")]
) -> None:
    """Change what an account may do."""
    from stream.console import accounts

    with one_transaction() as transaction:
        accounts.change_role(transaction, name, role)


@account_commands.command()
def close(name: Name) -> None:
    """End an account's access at once. Its reviews stay."""
    from stream.console import accounts

    with one_transaction() as transaction:
        accounts.close(transaction, name)


@token_commands.command("list")
def list_tokens() -> None:
    """Show every token, without its secret."""
    from stream.cli.printing import print_table
    from stream.console.tokens import tokens

    with one_transaction() as connection:
        rows = [
            [each.name, each.role, "revoked" if each.revoked_at else "in use"] for each in tokens(connection)
        ]
    print_table(["name", "role", "state"], rows)


@token_commands.command()
def create(
    name: Name,
    role: Annotated[
        Literal["sender", "auditor", "reviewer", "admin"],
        Option(help="A sender can hand in items and read nothing. Metrics need an auditor."),
    ] = "sender",
) -> None:
    """Print a new token. It cannot be shown again."""
    from stream.console import tokens

    with one_transaction() as transaction:
        token = tokens.create(transaction, name, role)
    print(token)


@token_commands.command()
def revoke(name: Name) -> None:
    """End a token's access at once."""
    from stream.console import tokens

    with one_transaction() as transaction:
        tokens.revoke(transaction, name)


def _print_link(link: str) -> None:
    from schemas.settings import load_settings
    from stream.console import accounts, address

    print(f"This link sets the password once, within {accounts.LINK_LIFE.days} days:", file=sys.stderr)
    print(address(load_settings()) + link)
