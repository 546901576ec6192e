"""Connects a client to Debrief: its hooks, and its entry for the server."""

import os
from datetime import UTC, datetime

from agent_debrief.mcp_tools.client_checks import examine
from agent_debrief.mcp_tools.clients import CLIENTS
from agent_debrief.mcp_tools.hook import installation
from agent_debrief.mcp_tools.hook.command_lines import command_words
from agent_debrief.pipeline.changes.drafts import Drafts
from agent_debrief.pipeline.changes.edits import Setting
from agent_debrief.pipeline.changes.journal import Change, Journal
from agent_debrief.pipeline.store.layout import Store, usual_path
from agent_debrief.reports.doctor.diagnosis import HOOK_PARTS
from agent_debrief.workspace.fixing import Plan


def found_clients() -> list[str]:
    return [runtime for runtime, client in CLIENTS.items() if os.path.isdir(client.hook_files()["user"].parent)]


def change_id(runtime: str) -> str:
    return f"setup-{runtime}"


def plan(runtime: str, store: Store) -> Plan | None:
    """Returns the edits for what the client's own settings lack; None if its plugin brings all of that."""
    client, drafts = CLIENTS[runtime], Drafts()
    hook_file, (server_file, servers) = client.hook_files()["user"], client.servers()
    installed = [
        each for each in examine(runtime).installed if each.path.startswith((str(hook_file.parent), str(server_file)))
    ]
    if any(each.is_plugin for each in installed):
        return None
    # A client that is started from a desktop has none of the shell's variables.
    named_store = None if store.path == usual_path() else store.path
    elsewhere = {each.part for each in installed if each.path != str(hook_file)}
    parts = [part for part in HOOK_PARTS if part not in elsewhere]
    edits = installation.install(client, hook_file, parts, command_words("hook", False, named_store), drafts)
    if "server" not in elsewhere:
        program, *arguments = command_words("mcp", False, named_store)
        entry = {"command": program, "args": arguments, **client.server_fields}
        edits.append(Setting(str(server_file), (servers, "debrief"), entry).make(drafts))
    earlier = Journal(store).entries().get(change_id(runtime))
    return Plan(
        Change(change_id(runtime), datetime.now(UTC), edits=[*(earlier.edits if earlier else ()), *edits]), drafts
    )
