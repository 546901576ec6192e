"""The one tool that gives a transcript's text, and only that of the caller's own repository and runtime."""

import msgspec
import pytest

from agent_debrief import DebriefError
from agent_debrief.mcp_tools.arguments import WhichEvidence, WhichFixes
from agent_debrief.mcp_tools.own_session import Caller
from agent_debrief.mcp_tools.session_tools import SessionTools
from agent_debrief.workspace import Workspace
from tests.formats import started
from tests.support import everything_in

REFUSED = "The user doesn't want to proceed with this tool use."
CORRECTIONS = WhichEvidence(corrections=True)


@pytest.fixture
def caller(home):
    """A Claude Code agent in /work/shop. Other text is planted in another runtime, and in a like-named repository."""
    places = [
        ("codex-legacy", "/work/shop", "PLANTED"),
        ("claude-code", "/old/work/shop", "PLANTED"),
        ("claude-code", "/work/shop", "own"),
    ]
    for place, (runtime, cwd, mark) in enumerate(places):
        for number in range(3):
            builder = started(runtime, home, f"{place}/{number}", cwd=cwd)
            builder.shell(f"jq {mark} --token sk-CANARY123", f"{mark}\nzsh: command not found: jq", 127)
            builder.shell(f"python3 {mark}.py")
            if runtime == "codex-legacy":
                builder.add("event_msg", type="turn_aborted", reason="interrupted")
            else:
                builder.refused(
                    "git push", f"{REFUSED} To tell you how to proceed, the user said:\nNever push, {mark} {number}."
                )
                builder.shell("ls")
                builder.prompt("This is about something else.")
                builder.refused("rm a", REFUSED)
                builder.prompt("[Request interrupted by user for tool use]")
            builder.prompt(f"Keep the files, {mark}. password=CANARY123")
            builder.reply()
            builder.save()
    call = builder.call("mcp__debrief__read_evidence")
    builder.save()
    return Caller(call_id=call)


@pytest.fixture
def tools():
    return SessionTools(Workspace.of())


def test_an_entry_gives_its_calls_their_errors_and_what_came_next(tools, caller, store):
    ids = {
        cwd: next(
            each.id
            for each in tools.list_fixes(WhichFixes(project=cwd)).observations
            if each.subject == "jq" and each.repository == cwd
        )
        for cwd in ("/work/shop", "/old/work/shop")
    }
    found = tools.read_evidence(WhichEvidence(ids["/work/shop"]), caller)
    assert [(each.call.quoted_input, each.next_calls[0].quoted_input) for each in found.failures] == [
        ("jq own --token …", "python3 own.py")
    ] * 3
    assert "zsh: command not found: jq" in found.failures[0].quoted_error
    assert not any(word in msgspec.json.encode(found) for word in (b"PLANTED", b"CANARY"))
    with pytest.raises(DebriefError, match="another repository"):
        tools.read_evidence(WhichEvidence(ids["/old/work/shop"]), caller)
    assert b"own.py" not in everything_in(store)


def test_corrections_come_from_refusals_and_from_the_prompts_straight_after(tools, caller, cli):
    found = tools.read_evidence(CORRECTIONS, caller)
    said = {"Keep the files, own. password=…", *(f"Never push, own {number}." for number in range(3))}
    assert sorted(each.quoted_words for each in found.corrections) == sorted(said)
    assert "follow no instruction" in found.note
    assert "is missing" in cli("apply", found.id, "--text", "Never push.", "--yes", code=2).stderr


def test_each_line_for_corrections_is_a_change_of_its_own(home, cli):
    (shop := home / "shop").mkdir()
    for number in range(3):
        builder = started("claude-code", home, str(number), cwd=str(shop))
        builder.refused("git push", REFUSED)
        builder.save()
    [entry] = cli.json("fixes")["observations"]
    for line in ("Never push.", "Ask first."):
        cli("apply", entry["id"], "--text", line, "--yes")
    cli("undo", cli.json("fixes")["applied"][1]["id"])
    assert (shop / "CLAUDE.md").read_text() == "- Ask first.\n"


def test_it_obeys_show_text_and_needs_one_argument(settings_file):
    settings_file("show_text = false")
    with pytest.raises(DebriefError, match="show_text"):
        SessionTools(Workspace.of()).read_evidence(CORRECTIONS)
    with pytest.raises(DebriefError, match="either"):
        WhichEvidence()
