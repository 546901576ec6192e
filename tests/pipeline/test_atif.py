import json

import pytest

import agent_debrief
from agent_debrief.demo.claude_code import ClaudeCodeBuilder
from tests.builders.atif import AtifBuilder
from tests.formats import read, started
from tests.support import get_stuck

RED = "1 failed in 0.1s"
SCRIPT = 'const r = await tools.exec_command({"cmd": "pytest"});'
CLAUDES_OWN = {"raw_tool_result": {"type": "tool_result", "content": f"Exit code 1\n{RED}", "is_error": True}}


@pytest.fixture
def trial(home):
    return started("atif", home)


@pytest.mark.parametrize(
    ("name", "tool", "content", "extra", "status"),
    [
        ("claude-code", "Bash", "Any text.", {"tool_result_metadata": CLAUDES_OWN}, "failed"),
        ("claude-code", "Bash", f"Exit code 1\n{RED}\n\n[error] tool reported failure", {}, "failed"),
        ("codex", "exec", f"Script completed\nOutput:\n{RED}", {}, "unknown"),
        ("codex", "shell_command", f"Exit code: 1\nOutput:\n{RED}", {}, "failed"),
        ("gemini-cli", "run_shell_command", f"Output: {RED}\nExit Code: 1\nProcess Group PGID: 1", {}, "failed"),
        ("opencode", "bash", RED, {}, "unknown"),
        ("copilot-cli", "bash", f'{RED}\n<exited with exit code 1>\n{{"detailedContent": ""}}', {}, "failed"),
        ("mini-swe-agent", "bash", f"<returncode>1</returncode>\n<output>\n{RED}</output>", {}, "failed"),
        ("mini-swe-agent", "bash", json.dumps({"returncode": 1, "output": f"F\n{RED}"}), {}, "failed"),
        ("Our Own", "bash", RED, {}, "unknown"),
    ],
)
def test_each_agents_own_words_tell_how_a_command_ended(trial, name, tool, content, extra, status):
    trial.agent["name"] = name
    trial.call(tool, {"input": SCRIPT} if tool == "exec" else {"command": "pytest"}, content, **extra)
    reading = read(trial)
    assert [(call.status, call.test_outcome) for call in reading.calls] == [(status, "failed")]
    assert reading.transcript.runtime == name.lower().replace(" ", "-")


@pytest.mark.parametrize(
    ("name", "content", "extra", "status"),
    [
        ("copilot-cli", 'Denied by preToolUse hook: no\n{"code": "denied"}', {"success": False}, "refused"),
        ("opencode", "", {"error": "The user rejected permission"}, "refused"),
        ("gemini-cli", None, {}, "unknown"),
        ("other", "Hm.", {}, "unknown"),
    ],
)
def test_an_edit_that_is_not_known_to_have_landed_changes_nothing(trial, name, content, extra, status):
    trial.agent["name"] = name
    trial.call("replace" if name == "gemini-cli" else "edit", {"path": "a.py", "new_str": "a"}, content, **extra)
    assert [(call.status, call.lines_added) for call in read(trial).calls] == [(status, 0)]


def test_one_screen_for_several_commands_goes_to_the_test_run(trial):
    calls = [{"function_name": "bash_command", "arguments": {"keystrokes": keys}} for keys in ("pytest\n", "ls\n", "")]
    trial.add("agent", tool_calls=calls, observation={"results": [{"content": RED}]})
    calls = read(trial).calls
    assert [(call.category, call.test_outcome) for call in calls] == [
        ("shell", "failed"),
        ("shell", None),
        ("read", None),
    ]


@pytest.mark.parametrize(
    ("name", "extra", "tokens"),
    [
        ("claude-code", {"cache_creation_input_tokens": 100, "cost_source": "litellm_estimate"}, (100, 100, 50, None)),
        ("opencode", {"cache_write_tokens": 100, "reasoning_tokens": 5}, (200, 100, 55, 0.5)),
    ],
)
def test_each_converter_counts_tokens_in_its_own_way(trial, name, extra, tokens):
    trial.agent["name"] = name
    counts = {"prompt_tokens": 1000, "cached_tokens": 800, "completion_tokens": 50, "cost_usd": 0.5}
    trial.add("agent", metrics={**counts, "extra": extra})
    [row] = read(trial).requests
    assert (row.input_tokens, row.cache_write_tokens, row.output_tokens, row.reported_usd) == tokens


def test_what_a_trajectory_lacks_is_unknown_unless_its_totals_tell(trial, analyze):
    trial.add("agent", '{"commands": [{"keystrokes": "ls"}]}', observation={"results": [{"content": "a"}]})
    session = analyze(trial).session
    assert (session.unrecorded, session.output_tokens) == (["calls", "input", "lines", "output"], None)
    trial.fields["final_metrics"] = {"total_prompt_tokens": 900, "total_completion_tokens": 70, "total_cost_usd": 0.25}
    session = analyze(trial).session
    assert (session.input_tokens, session.output_tokens, session.cost_usd) == (900, 70, 0.25)


def test_a_first_prompt_without_a_time_starts_with_its_session(trial, cli):
    del trial.records[0]["timestamp"]
    trial.shell("ls")
    story = cli.json("show", trial.save())
    assert [turn["started_at"] for turn in story["turns"]] == [story["session"]["started_at"]]


def test_trials_with_one_placeholder_and_the_same_steps_stay_apart(home, query):
    trials = [started("atif", home, name) for name in ("fix__a1", "fix__b2")]
    for each in trials:
        each.session_id = "session-1"
        each.shell("ls")
    first = query("SELECT session_id, tool_calls FROM sessions ORDER BY 1", *trials)
    assert [(session_id[:7], calls) for session_id, calls in first] == [("fix__a1", 1), ("fix__b2", 1)]
    trials[0].shell("ls")
    assert query("SELECT session_id, tool_calls FROM sessions ORDER BY 1", *trials) == [(first[0][0], 2), first[1]]


def test_continuations_and_subagents_belong_to_their_trial(trial, tmp_path, query):
    trial.shell("ls")
    sequel, embedded, apart = (AtifBuilder(tmp_path, name, start=trial.now) for name in "abc")
    sequel.records = [{**step, "is_copied_context": True} for step in trial.records]
    for each in (sequel, embedded, apart):
        each.shell("pwd")
    references = [{"trajectory_path": path} for path in ("helper.json", "../outside.json", "absent.json")]
    trial.records[-1]["observation"]["results"][0]["subagent_trajectory_ref"] = references
    trial.fields = {"continued_trajectory_ref": "trajectory.cont-1.json"}
    trial.fields["subagent_trajectories"] = [json.loads(embedded.text())]
    folder = trial.save().parent
    assert query("SELECT is_unread FROM ingest_problems") == [(True,)]
    (folder / "trajectory.cont-1.json").write_text(sequel.text())
    (folder / "helper.json").write_text(apart.text())
    assert query("SELECT human_turns, subagents, tool_calls, output_tokens FROM sessions") == [(1, 2, 4, 400)]
    assert query("FROM ingest_problems") == []


@pytest.mark.parametrize(
    ("file", "content", "reward"),
    [
        ("verifier/reward.txt", "\ufeff0.5\r\n", 0.5),
        ("verifier/reward.json", '{"reward": 0, "speed": 9}', 0),
        ("verifier/reward.json", '{"accuracy": 1}', 1),
        ("result.json", '{"verifier_result": {"rewards": {"reward": 1.0}}}', 1),
        ("verifier/reward.json", '{"a": 1, "b": 0}', None),
        ("verifier/reward.txt", "NaN", None),
    ],
)
def test_a_reward_that_comes_later_is_read_and_a_bad_one_is_named(trial, query, file, content, reward):
    assert query("SELECT reward FROM sessions", trial) == [(None,)]
    (path := trial.path.parent.parent / file).parent.mkdir(exist_ok=True)
    path.write_text(content, encoding="utf-8")
    assert query("SELECT reward, (SELECT count(*) FROM ingest_problems) FROM sessions") == [(reward, reward is None)]


@pytest.mark.parametrize("order", ["together", "trajectory first", "transcript first", "with a placeholder"])
def test_a_trial_that_also_holds_the_transcript_counts_once(home, query, order):
    trial = started("atif", home, agent="claude-code", reward=1)
    native = ClaudeCodeBuilder(trial.path.parent / "sessions")
    native.prompt()
    native.shell("ls")
    trial.call("Bash", {"command": "ls"}, "long " * 2000)
    trial.session_id = "unknown" if order == "with a placeholder" else native.session_id
    if order.endswith("first"):
        agent_debrief.ingest((trial if order == "trajectory first" else native).save())
    assert query("SELECT path, human_turns, tool_calls, output_tokens, reward FROM sessions", trial, native) == [
        (str(native.path), 1, 1, 100, 1)
    ]


def test_without_a_folder_a_changed_file_keeps_its_whole_path(trial, cli):
    trial.edit("/app/hello.py")
    del trial.agent["extra"]
    assert cli.json("show", trial.save())["files_changed"] == ["/app/hello.py"]


def test_the_summary_sets_findings_against_rewards(home, root, store, cli):
    for index, (is_stuck, reward) in enumerate([(True, 0), (True, 0.5), (False, 1), (False, 0), (False, None)]):
        trial = started("atif", home, f"trial-{index}", reward=reward, agent="acme-agent")
        get_stuck(trial) if is_stuck else trial.reply()
        trial.save()
    trials = cli.json("reviews", "summary", root, "--runtime", "acme-agent")["trials"]
    assert (trials["count"], trials["completed"], trials["mean_reward"]) == (4, 1, 0.375)
    loop = next(each for each in trials["by_finding"] if each["kind"] == "loop")
    assert [(loop[side]["completed"], loop[side]["count"]) for side in ("with_finding", "without_finding")] == [
        (0, 2),
        (1, 2),
    ]
    assert "1 of 4 (25.0%) passed" in cli("reviews", "summary", root).stdout
    assert "1 of 4 (25.0%) passed" in cli("report").stdout
    [written] = (text.read_text() for text in store.glob("reports/*/report.md"))
    assert ("A trial passes with" in written, "judgments of people" in written) == (True, False)
    assert "Reward 0.5" in cli("analyze", root).stdout
    assert "acme" not in cli("report", "--anonymize", "--json").stdout
    started("atif", home, "later", reward=1).save()
    assert cli.json("reviews", "summary")["trials"]["count"] == 5
