"""Lists what a program can rely on, a fact a line: the API, flags, settings, views, JSON keys, tools and routes."""

import inspect
import json
import re
from datetime import UTC, datetime
from pathlib import Path

import click
import msgspec

import agent_debrief
from agent_debrief.cli.app import debrief
from agent_debrief.core.settings import Settings
from agent_debrief.demo.claude_code import ClaudeCodeBuilder
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.review_server.forms import Forms
from agent_debrief.review_server.pages import Pages
from agent_debrief.workspace import Workspace
from tests.promises import stories
from tests.support import ANSWER, CARD, Tools, end_daemon

_SESSION_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}")
_MANUAL = "".join(page.read_text(encoding="utf-8") for page in (Path(__file__).parents[2] / "docs").rglob("*.md"))
_SHOWN = set(re.findall(r"\w+", " ".join(re.findall(r"(?s)```.*?```|`[^`]+`", _MANUAL))))
_JSON_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}


def facts(cli, root, store, scratch):
    session = stories.write(root)
    _write_a_cure(root)
    with Tools() as tools:
        tools("record_review", **CARD, **ANSWER, session_id=session.session_id)
        found = [*_tools(tools)]
    found += [*_api(session), *_commands(debrief, "debrief"), *_views(), *_routes(store)]
    found += [f"setting {name}" for name in Settings.__struct_fields__]
    try:
        found += _outputs(cli, session, store, scratch)
    finally:
        end_daemon(store)
    return set(found)


def _write_a_cure(root):
    for number in range(6):
        builder = ClaudeCodeBuilder(root, f"cured-{number}", cwd=str(root if number % 2 else root.parent / "other"))
        builder.shell("npm run typecheck", 'npm error Missing script: "typecheck"', 1)
        builder.shell("npm run type-check")
        builder.save()


def is_documented(fact):
    """Whether the manual shows each key on a result's path. Commands, views and settings are all in it."""
    return set(re.findall(r"\.(\w+)", fact.partition(" = ")[0])) <= _SHOWN | {"ID"}


def _api(session):
    for name in agent_debrief.__all__:
        yield f"api {name}"
        if inspect.isfunction(function := getattr(agent_debrief, name)):
            parameters = inspect.signature(function).parameters.values()
            required = [each.name for each in parameters if each.default is each.empty and "VAR" not in each.kind.name]
            yield f"api {name} requires {required}"
            for place, each in enumerate(parameters):
                where = "by keyword" if each.kind in (each.KEYWORD_ONLY, each.VAR_KEYWORD) else f"at place {place}"
                default = "" if each.default is each.empty else f" = {each.default!r}"
                yield f"api {name} takes {each.name}{default}, {where}"
    yield from _keys("api ingest gives ", _plain(agent_debrief.ingest()))
    yield from _keys("api analyze gives ", _plain(agent_debrief.analyze(session.path)))


def _plain(record):
    return json.loads(msgspec.json.encode(record))


def _commands(group, prefix):
    for name in group.list_commands(click.Context(group)):
        command, path = group.get_command(click.Context(group), name), f"{prefix} {name}"
        arguments = [each for each in command.params if isinstance(each, click.Argument)]
        options = [each for each in command.params if isinstance(each, click.Option)]
        required = [each.opts[0] if each in options else "argument" for each in command.params if each.required]
        yield f"{path} requires {required}"
        yield from (f"{path} argument {place} takes {each.nargs}" for place, each in enumerate(arguments))
        for option in options:
            for flag in (*option.opts, *option.secondary_opts):
                yield f"{path} {flag}{'' if option.is_flag else ' VALUE'}"
                yield from (f"{path} {flag} {choice}" for choice in getattr(option.type, "choices", ()))
        if isinstance(command, click.Group):
            yield from _commands(command, path)


def _views():
    for view in agent_debrief.sql("SHOW TABLES")["name"]:
        columns = agent_debrief.sql(f"DESCRIBE {view}").select("column_name", "column_type").rows()
        yield from (f"view {view} column {place:02} {name} {kind}" for place, (name, kind) in enumerate(columns))


def _outputs(cli, session, store, scratch):
    cli("report")
    today = store / "reports" / datetime.now(UTC).date().isoformat()
    today.rename(today.with_name("2026-01-01"))  # So that the next report has one to explain its changes against.
    for command in ("ingest", "report", "fixes", "sessions", "loops", "cost", "compare", "doctor"):
        yield from _keys(f"json {command} ", cli.json(command))
    cli("apply", cli.json("fixes")["fixes"][0]["id"], "--done", "now")
    yield from _keys("json fixes ", cli.json("fixes"))
    yield from _keys("json compare --by ", cli.json("compare", "--by", "runtime"))
    yield from _keys("json analyze ", cli.json("analyze", session.root))
    yield from _keys("json analyze ", cli.json("analyze", session.path, "--max-cost", 0, code=1))
    yield from _keys("json show ", cli.json("show", session.session_id, "--at", 2))
    yield from _keys("json show ", cli.json("show", session.session_id))
    for command in ("list", "summary"):
        yield from _keys(f"json reviews {command} ", cli.json("reviews", command))
    yield from _keys("json reviews export ", json.loads(cli("reviews", "export").stdout))
    other = next(row["session_id"] for row in cli.json("sessions") if row["session_id"] != session.session_id)
    yield from _keys("json reviews request ", cli.json("reviews", "request", other))
    yield from _keys("json export ", cli.json("export", scratch / "bundle", "--label", "me"))
    yield from _keys("json backup ", cli.json("backup", scratch / "backup"))
    yield from _keys("json doctor ", cli.json("doctor", "--repair"))
    yield from _keys("json import ", cli.json("import", scratch / "bundle"))
    yield from _keys("json forget ", cli.json("forget", other, "--yes"))


def _keys(path, value):
    """A null shows only that its key exists."""
    if value is not None:
        yield f"{path} {_JSON_TYPES[type(value)]}".replace("  ", " ")
    if isinstance(value, dict):
        for key, inner in value.items():
            name = f"{path}.{_SESSION_ID.sub('ID', key)}"
            yield from _keys(name, inner) if inner is not None else [name]
    elif isinstance(value, list):
        for inner in value:
            yield from _keys(f"{path}[]", inner)


def _tools(tools):
    for name, tool in tools.listed().items():
        yield f"mcp {name} requires {sorted(tool.input_schema.get('required', []))}"
        yield from _schema(f"mcp {name} takes ", tool.input_schema)
        yield from _schema(f"mcp {name} gives ", tool.output_schema)


def _schema(path, node):
    if "type" in node:
        yield f"{path} {node['type']}".replace("  ", " ")
    yield from (f"{path} = {value!r}" for value in node.get("enum", ()))
    for option in node.get("anyOf", ()):
        yield from _schema(path, option)
    for key, inner in node.get("properties", {}).items():
        yield from _schema(f"{path}.{key}", inner)
    if isinstance(node.get("items"), dict):
        yield from _schema(f"{path}[]", node["items"])


def _routes(store):
    sessions = Workspace(Store(store), Settings())
    for route in (*Forms(sessions).routes(), *Pages(sessions).routes()):
        yield from (f"route {method} {route.path}" for method in route.methods)
