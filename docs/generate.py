"""Write reference.md from the commands, the settings and the comments in Postgres: python docs/generate.py"""

import inspect
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, get_args, get_origin

import psycopg
from pydantic import BaseModel, SecretStr
from pydantic.fields import FieldInfo
from typer.main import get_command

from schemas.settings import Settings
from stream.cli import app
from stream.store.database import database_url
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)
PAGE = Path(__file__).with_name("reference.md")

INTRODUCTION = """# Reference

[Commands](#commands), [settings](#settings) and [SQL](#sql).
`python docs/generate.py` writes this page from the code."""

SETTINGS = """## Settings

Settings come from the file that `MEDIAWATCH_SETTINGS` names, or else from `mediawatch.toml` in the working
folder. A variable wins over the file. Its name is `MEDIAWATCH_` and the setting's path with `__` between the
parts, such as `MEDIAWATCH_HOME` or `MEDIAWATCH_CONSOLE__PORT`. `MEDIAWATCH_CACHE` moves the folder of
downloaded models and programs."""

VIEWS = """## SQL

Read these with `mediawatch sql`, or from any client. The [cookbook](sql-cookbook.md) has examples."""


def reference(url: str) -> str:
    root = get_command(app)
    parts = [INTRODUCTION, "## Commands", str(app.info.epilog)]
    for heading in dict.fromkeys(panel_of(command) for _, command in subcommands(root)):
        parts.append(f"### {heading}")
        for name, command in subcommands(root):
            if panel_of(command) == heading:
                parts += commands(name, command)
    with psycopg.connect(url) as connection:
        return "\n\n".join([*parts, SETTINGS, *settings(Settings), VIEWS, *views(connection)]) + "\n"


def panel_of(command: Any) -> str:
    return str(command.rich_help_panel or "Others")


def subcommands(group: Any) -> list[tuple[str, Any]]:
    return [(name, each) for name, each in getattr(group, "commands", {}).items() if not each.hidden]


def commands(name: str, command: Any) -> Iterator[str]:
    yield f"#### `mediawatch {name}`"
    yield described(inspect.cleandoc(command.help or ""), f"the command {name}")
    if shown := [parameter for parameter in command.params if not parameter.hidden]:
        yield table(("Argument or option", "Default", "Meaning"), (option(name, each) for each in shown))
    for word, subcommand in subcommands(command):
        yield from commands(f"{name} {word}", subcommand)


def option(command: str, parameter: Any) -> tuple[str, str, str]:
    is_flag = getattr(parameter, "is_flag", False)
    words = [parameter.metavar or ("" if is_flag else parameter.name.upper())]
    if parameter.param_type_name == "option":
        words.insert(0, ", ".join(parameter.opts + parameter.secondary_opts))
    meaning = described(parameter.help, f"{parameter.name} of the command {command}")
    default = "required" if parameter.required else "" if is_flag else literal(parameter.default)
    return (
        f"`{' '.join(words).strip()}`",
        default,
        with_choices(meaning, parameter.type_descriptor.annotation),
    )


def settings(model: type[BaseModel], path: tuple[str, ...] = ()) -> Iterator[str]:
    tables = {name: inner for name, field in model.model_fields.items() if (inner := table_of(field))}
    yield f"### `[{'.'.join(path)}]`" if path else "### At the top of the file"
    rows = (
        (
            f"`{name}`",
            "required" if field.is_required() else "" if field.default_factory else literal(field.default),
            with_choices(
                described(field.description, f"the setting {'.'.join((*path, name))}"), field.annotation
            ),
        )
        for name, field in model.model_fields.items()
        if name not in tables
    )
    yield table(("Setting", "Default", "Meaning"), rows)
    for name, (inner, *key) in tables.items():
        yield from settings(inner, (*path, name, *key))


def table_of(field: FieldInfo) -> tuple[Any, ...]:
    """The model of a field that is a table, and NAME if there is one table for each name."""
    for kind in (field.annotation, *get_args(field.annotation)):
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            return (kind, "NAME") if get_origin(field.annotation) is dict else (kind,)
    return ()


def views(connection: psycopg.Connection) -> Iterator[str]:
    for (view, about), rows in groupby(connection.execute(SQL["columns"]), key=lambda row: row[:2]):
        yield f"### `audit.{view}`"
        yield described(about, f"the view audit.{view}")
        cells = (
            (f"`{name}`", kind, described(text, f"audit.{view}.{name}")) for *_, name, kind, text in rows
        )
        yield table(("Column", "Type", "Meaning"), cells)
    yield "### Functions"
    functions = connection.execute(SQL["functions"])
    cells = ((f"`{call}`", kind, described(text, call)) for call, kind, text in functions)
    yield table(("Function", "Returns", "Meaning"), cells)


def described(text: str | None, subject: str) -> str:
    if not text:
        raise ValueError(f"{subject} has no description; give it a docstring, a help text or a COMMENT")
    return text


def with_choices(meaning: str, annotation: Any) -> str:
    values = allowed(annotation)
    if all(str(value) in meaning for value in values):
        return meaning
    label = "Keys" if get_origin(annotation) is dict else "Choices"
    return f"{meaning} {label}: {', '.join(f'`{value}`' for value in values)}."


def allowed(annotation: Any) -> Sequence[object]:
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    return [value for inner in get_args(annotation) for value in allowed(inner)]


def literal(value: object) -> str:
    is_empty = value in (None, (), [], {}) or isinstance(value, SecretStr)
    return "" if is_empty else f"`{json.dumps(value, default=str)}`"


def table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (columns, ["---"] * len(columns), *rows)
    cells = ([" ".join(cell.split()).replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


if __name__ == "__main__":
    with TemporaryDirectory() as home, database_url(Settings.model_construct(home=Path(home))) as url:
        PAGE.write_text(reference(url), "utf-8")
