import os
import time
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

from agent_debrief import DebriefError
from agent_debrief.core.settings import Settings
from agent_debrief.demo.claude_code import ClaudeCodeBuilder
from agent_debrief.demo.codex import CodexBuilder
from agent_debrief.mcp_tools import own_session
from agent_debrief.mcp_tools.arguments import AroundAChange, Costs, Listing, OneSession, WhichFixes
from agent_debrief.mcp_tools.own_session import Caller
from agent_debrief.mcp_tools.review_tools import JobFilter, ReviewTools
from agent_debrief.mcp_tools.session_tools import SessionTools
from agent_debrief.pipeline.reviews.ledger import Ledger
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.pipeline.store.locking import write_lock
from agent_debrief.workspace import Workspace
from tests.support import get_stuck, review

MOST_BYTES = 10_000


@pytest.fixture
def tools():
    return SessionTools(Workspace(Store(), Settings()))


def another(root, name, **options):
    builder = ClaudeCodeBuilder(root, name, **options)
    builder.prompt()
    builder.save()
    return builder


def idle(builder):
    os.utime(builder.save(), (time.time() - 3600,) * 2)


def test_the_session_that_holds_the_call_goes_before_a_stale_variable(tools, transcript, root, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", another(root, "before clear").session_id)
    transcript.save()
    child = transcript.subagent()
    child.prompt()
    for agent in (transcript, child):
        call_id = agent.call("mcp__debrief__find_loops")
        with ThreadPoolExecutor() as pool:
            found = pool.submit(tools.find_loops, OneSession(), Caller(call_id=call_id))
            time.sleep(0.05)  # The client writes the call only after it has sent it.
            agent.save()
        assert found.result().session_id == transcript.session_id


def test_a_call_that_no_transcript_holds_casts_doubt_on_the_variable(tools, transcript, monkeypatch):
    monkeypatch.setattr(own_session, "_WAIT_SECONDS", 0)
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", transcript.session_id)
    transcript.save()
    assert "may be another session" in tools.find_loops(OneSession(), Caller(call_id="toolu_unwritten")).note


def test_codex_names_its_session_and_no_other_stands_in_for_it(tools, codex_root, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", "/work/shop")
    for thread in (threads := [CodexBuilder(codex_root, name) for name in "ab"]):
        thread.prompt()
        thread.save()
    for thread in threads:
        assert tools.find_loops(OneSession(), Caller(thread.session_id)).session_id == thread.session_id
    with pytest.raises(DebriefError, match="no transcript of your session elsewhere"):
        tools.find_loops(OneSession(), Caller("elsewhere"))


def test_the_environment_names_the_callers_session(tools, transcript, root, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", transcript.session_id)
    with pytest.raises(DebriefError, match=f"no transcript of your session {transcript.session_id}"):
        tools.find_loops(OneSession())
    transcript.save()
    newer = another(root, "newer")
    found = tools.find_loops(OneSession())
    assert (found.session_id, newer.session_id in found.note) == (transcript.session_id, False)
    idle(transcript)
    found = tools.find_loops(OneSession())
    assert (found.session_id, newer.session_id in found.note) == (transcript.session_id, True)


def test_otherwise_it_is_the_projects_one_active_session(tools, agent, root, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", "/work/shop")
    another(root, "elsewhere", cwd="/work/blog")
    idle(agent)
    with pytest.raises(DebriefError, match="Cannot tell which session is yours"):
        tools.analyze_session(OneSession())
    child = agent.subagent()
    child.prompt()
    child.read()
    child.save()
    found = tools.analyze_session(OneSession())
    assert (found.session_id, found.session.subagents) == (agent.session_id, 1)
    rival = another(root, "rival")
    with pytest.raises(DebriefError, match=f"ambiguous.*{rival.session_id}"):
        tools.analyze_session(OneSession())


def test_an_id_is_read_fresh_and_agrees_with_the_command(tools, agent, cli):
    agent.save()
    assert tools.find_loops(OneSession(agent.session_id[:8])).result == []
    get_stuck(agent)
    agent.save()
    found = msgspec.to_builtins(tools.analyze_session(OneSession(agent.session_id)))
    [printed] = cli.json("analyze", agent.session_id)["sessions"]
    assert {key: found[key] for key in printed} == printed


def test_a_folder_of_sessions_is_not_one_session(tools, root):
    another(root, "a"), another(root, "b")
    with pytest.raises(DebriefError, match="holds 2 sessions"):
        tools.analyze_session(OneSession(str(root)))


def test_unreadable_lines_are_mentioned(tools, transcript):
    transcript.save().write_text(transcript.text() + "garbage\n")
    assert tools.analyze_session(OneSession(str(transcript.path))).note.endswith("could not be read: 1.")


def test_lists_are_newest_first_and_say_what_they_left_out(tools, corpus, transcript):
    transcript.save()
    assert len(tools.list_sessions(Listing()).result) == 1
    for tool, arguments in ((tools.list_sessions, Listing), (tools.cost_report, Costs)):
        short = tool(arguments(str(corpus)))
        assert len(short.result) + short.left_out["sessions"] == 60
        assert len(msgspec.json.encode(short)) < MOST_BYTES
        assert short.result == sorted(short.result, key=lambda row: row.ended_at, reverse=True)
    agents = tools.cost_report(Costs(str(corpus), include_subagents=True, limit=1000))
    assert ({row.role for row in agents.result}, agents.left_out) == ({"main", "subagent"}, {})
    assert sum(row.cost_usd for row in agents.result) == pytest.approx(short.total.cost_usd)


def is_part_of(rows, printed):
    """Returns whether each row's figures are in the command's row, under the same names."""
    pairs = zip(msgspec.json.decode(msgspec.json.encode(rows)), printed, strict=True)
    return bool(rows) and all(row[key] == pytest.approx(whole[key]) for row, whole in pairs for key in row)


def test_filters_sorts_and_groups_give_what_the_commands_print(tools, corpus, cli):
    shared = {"root": str(corpus), "runtime": "codex", "since": "2026-05-01", "limit": 3}
    flags = [corpus, "--runtime", "codex", "--since", "2026-05-01"]
    printed = cli.json("sessions", *flags, "--sort", "cost")
    listed, costs = tools.list_sessions(Listing(**shared, sort="cost")), tools.cost_report(Costs(**shared, sort="cost"))
    assert (is_part_of(listed.result, printed[:3]), is_part_of(costs.result, printed[:3])) == (True, True)
    assert listed.left_out == {"sessions": len(printed) - 3}
    printed = cli.json("cost", *flags, "--by", "day")
    days = tools.cost_report(Costs(**shared, by="day"))
    assert is_part_of([days.total, *days.rows], [printed["total"], *printed["rows"][:-4:-1]])
    assert (days.timezone, days.result) == (printed["timezone"], [])


def test_fixes_are_those_of_the_callers_repository_and_no_result_quotes_a_transcript(tools, root, cli, monkeypatch):
    for project, program in {"/work/shop": "python", "/work/blog": "yarn"}.items():
        for number in range(3):
            session = ClaudeCodeBuilder(root, f"{project}{number}", cwd=project)
            session.prompt("CANARY")
            for _ in range(3):
                session.shell(f"{program} -c 'print(\"a CANARY\")'", f"CANARY\nbash: {program}: command not found", 127)
                session.edit(old="CANARY", fails=True)
            session.reply("CANARY")
            caller = Caller(call_id=session.call("mcp__debrief__list_fixes"))
            session.save()

    def missing(found):
        return {fix.subject for fix in found.observations if fix.cause == "command_not_found"}

    monkeypatch.setenv("CLAUDE_PROJECT_DIR", "/work/shop")
    own, every = tools.list_fixes(WhichFixes(), caller), tools.list_fixes(WhichFixes(all_repositories=True), caller)
    assert (own.repository, own.sessions, missing(own), missing(every)) == (
        "/work/blog",
        3,
        {"yarn"},
        {"python", "yarn"},
    )
    assert missing(tools.list_fixes(WhichFixes())) == {"python"}  # A client that names no caller.
    assert "No session matches" in tools.list_fixes(WhichFixes(repository="other")).note
    fix, printed = (
        msgspec.to_builtins(own.observations[0]),
        cli.json("fixes", "--repository", "blog")["observations"][0],
    )
    assert is_part_of(list(fix.pop("examples")), printed["examples"])
    assert is_part_of([fix], [printed])

    one = [tool(OneSession(), caller) for tool in (tools.analyze_session, tools.find_loops)]
    assert one[0].findings
    assert b"CANARY" not in msgspec.json.encode(
        [every, *one, tools.list_sessions(Listing()), tools.cost_report(Costs())]
    )


def test_a_session_full_of_loops_stays_small_and_leads_with_the_worst(tools, transcript):
    for number in range(120):
        for _ in range(3):
            transcript.shell(f"./step-{number} {'--flag ' * 50}", "x" * 50_000 * (number < 2))
        transcript.tokens["cache_read"], transcript.tokens["cache_write"] = (0, 90_000) if number % 2 else (90_000, 0)
    get_stuck(transcript)
    given = OneSession(str(transcript.save()))
    analysis, loops = tools.analyze_session(given), tools.find_loops(given)
    assert (analysis.findings[0].severity, loops.result[0].kind) == ("problem", "stuck")
    assert len(analysis.findings) + analysis.left_out["findings"] == len(loops.result) + loops.left_out["loops"] == 121
    assert len(analysis.spending.largest_misses) + analysis.left_out["largest_misses"] == 5
    assert max(len(msgspec.json.encode(each)) for each in (analysis, loops)) < MOST_BYTES


def test_a_summary_of_many_job_types_stays_small():
    Ledger(Store()).save_all(review(str(n), job_type=f"type {n}") for n in range(200))
    summary = ReviewTools(Workspace(Store(), Settings()), host=None).review_summary(JobFilter())
    assert summary.count == len(summary.by_job_type) + summary.left_out["job_types"] == 200
    assert len(msgspec.json.encode(summary)) < MOST_BYTES


def test_a_list_does_not_queue_behind_another_ingest(tools, transcript):
    transcript.save()
    with write_lock(Store()), ThreadPoolExecutor() as pool:
        assert "Another ingest is running" in pool.submit(tools.list_sessions, Listing()).result().note


def test_periods_are_compared_as_on_the_command_line(tools, corpus, cli):
    found = tools.compare_periods(AroundAChange(root=str(corpus), runtime="claude-code", around="2026-05-01"))
    flags = [corpus, "--runtime", "claude-code", "--around", "2026-05-01"]
    assert msgspec.json.decode(msgspec.json.encode(found.groups)) == cli.json("compare", *flags)["groups"]
    assert cli("compare", *flags).stdout.startswith(found.summary)
    assert len(msgspec.json.encode(found)) < 10_000


def test_a_result_says_when_work_is_missing(tools, transcript):
    transcript.shell("make")
    transcript.save().with_name("new.jsonl").write_text('{"kind": "turn"}\n')
    assert "These figures may be too low" in tools.list_sessions(Listing()).note
