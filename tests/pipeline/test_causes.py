"""Which lines of an output are believed, and which subject they give, in every runtime."""

import pytest

from tests.formats import FORMATS, read, told_in

CAUSE = "SELECT cause, subject FROM tool_calls ORDER BY line_number"
RED = "--- FAIL: TestTax (0.00s)\n{}\nFAIL\nFAIL\ta.io/shop\t0.1s"
KEY = "ghp_Zq7Xw2Lk9Pv4Tn6Rb1Ms8Hd3Gf5Jc0Ya2Ue4"

HIDDEN = [
    ('./job; echo "exit $?"', "Something is amiss.\nexit 3", 0, "other", None),
    ("kubectl get pods --fast | head", "error: unknown flag: --fast", 0, "usage_error", "kubectl"),
    ("bun run dev 2>&1 | tail", "bash: line 1: bun: command not found", 0, "command_not_found", "bun"),
    ("git push; echo done", "fatal: The current branch a has no upstream branch.\ndone", 0, "git_state", "upstream"),
    (
        "cat tsconfig.json || true",
        "cat: tsconfig.json: No such file or directory",
        0,
        "path_not_found",
        "tsconfig.json",
    ),
    ("ls *.toml; cat a.txt", "(eval):1: no matches found: *.toml\nhello", 0, "usage_error", "glob"),
    ("go vet ./... | head; cat a.go", "./a.go:3:1: undefined: b\npackage a", 0, "build_failed", None),
    ("./sync | tail", "Traceback (most recent call last):\nOSError: Network is unreachable", 0, "network", None),
    ("turbo lint | tail", "web:lint: \x1b[2m3:1\x1b[0m  error  No  no-undef\r\n", 0, "lint_failed", "no-undef"),
]
ONLY_PRINTED = [
    ("cat ci.log && ./job", "npm error Missing script: lint\n" + "more\n" * 300 + "It broke.", 1, "other", None),
    ('./job; echo "exit $?"', "retrying: connection refused\nexit 0", 0, None, None),
    ("kubectl logs api | head", "error: unknown flag: --fast", 0, None, None),
    ("cat ci.log | tail", "zsh: command not found: pnpm\ncat: a.txt: No such file or directory", 0, None, None),
    ("gh run view 7 --log-failed | tail", "ModuleNotFoundError: No module named 'yaml'", 0, None, None),
    ("go test ./... | tail", "fatal: not a git repository\nok  \ta.io/shop\t0.1s", 0, None, None),
    ("./serve | head", "retrying: connection refused", 0, None, None),
    ("./setup | tail", "warning: cache.db: No such file or directory", 0, None, None),
    ("eslint . | tail", "  3:1  warning  No  no-console\n✖ 1 problem (0 errors, 1 warning)", 0, None, None),
    ("./deploy --help | head", "usage: deploy [-h]", 0, None, None),
    ("./a; echo 'fatal: not a git repository'", "fatal: not a git repository", 0, None, None),
    ("cat ci.log && grep -q green ci.log", "npm error Missing script: lint", 1, "no_match", None),
]
RED_RUNS = [
    ("pytest --cov", "pytest: error: unrecognized arguments: --cov", 4, "usage_error", "pytest"),
    ("npx vitest run", "Error: Cannot find module './tax'\n Test Files  1 failed (1)", 1, "test_failed", None),
    (
        "go test ./...",
        RED.format("panic: listen tcp :0: bind: operation not permitted"),
        1,
        "permission_denied",
        "listen",
    ),
    (
        "pytest | tail",
        "E   ModuleNotFoundError: No module named 'yaml'\n1 error in 0.1s",
        0,
        "missing_dependency",
        "yaml",
    ),
    ("go test ./...", RED.format("    a_test.go:9: open a.txt: no such file or directory"), 1, "test_failed", None),
    ("go test ./...", RED.format("    a_test.go:9: got 401 Unauthorized"), 1, "test_failed", None),
    ("go test ./...", "./a.go:3:1: undefined: b\nFAIL\ta.io/shop [build failed]", 1, "test_failed", None),
]
SUBJECTS = [
    ("git commit && git log", "error: gpg failed to sign the data\nfatal: no commit", 128, "auth", "commit-signing"),
    ("rtk grep -r tax .", "error: unexpected argument '-r' found", 2, "usage_error", "rtk"),
    ("cd a && rtk grep --include x y | head", "rg: unrecognized flag --include", 0, "usage_error", "rtk"),
    ("rtk ls . && date -d now", "date: illegal option -- d", 1, "usage_error", "date"),
    ("git add . && gh pr create --fast", "unknown flag: --fast", 1, "usage_error", "gh"),
    ("python3 tools/gen.py --a", "error: unknown option --a", 2, "usage_error", "gen.py"),
    ("ruff check", "a.py:1:1: F401 a\na.py:2:1: E501 b\na.py:3:1: E501 c", 1, "lint_failed", "E501"),
    ("curl -s http://127.0.0.1:3000/up", "", 7, "network", "localhost"),
    ('gh pr create -b "Mends `tax` now"', "zsh:1: command not found: tax", 1, "usage_error", "backticks"),
    ("cargo run -- --wrong", "error: unexpected argument '--wrong' found", 2, "usage_error", None),
    ("npm run lint", "Something is amiss.", 1, "lint_failed", None),
    ("./job", "Something is amiss.", 1, "other", None),
    ("make && grep -c a b", "make: *** [all] Error 1", 2, "other", None),
    ("test -f a.txt", "", 1, "no_match", None),
]
SECRETS = [
    (f"cat {KEY}", f"cat: {KEY}: No such file or directory", 1, "path_not_found", None),
    ("./job", f"ModuleNotFoundError: No module named '{KEY}'", 1, "missing_dependency", None),
    ("job --password horse", "job: horse: No such file or directory", 1, "path_not_found", None),
    ("source .env", ".env: line 2: horse: command not found", 127, "usage_error", ".env"),
    ("curl -s https://me:horse@a.io/?key=1", "", 6, "network", "a.io"),
]


@pytest.mark.parametrize("story", [HIDDEN, ONLY_PRINTED, RED_RUNS, SUBJECTS, SECRETS])
@told_in(*FORMATS)
def test_a_shell_call_gets_its_cause_and_subject(agent, query, story):
    for command, output, exit_code, *_ in story:
        agent.shell(command, output, exit_code)
    found = query(CAUSE, agent)
    assert {case[:2]: row for case, row in zip(story, found, strict=True)} == {case[:2]: case[3:] for case in story}


@told_in(*FORMATS)
def test_an_edit_that_missed_names_its_file(agent, query):
    agent.edit("src/cart.py", fails=True)
    agent.edit("src/cart.py")
    assert query(CAUSE, agent) == [("edit_mismatch", "cart.py"), (None, None)]


@pytest.mark.parametrize(
    ("tool", "arguments", "error", "right"),
    [
        ("Read", {"file_path": r"C:\shop\biome.json"}, "File does not exist.", ("path_not_found", "biome.json")),
        ("Read", {"file_path": "/shop/my own notes"}, "File does not exist.", ("path_not_found", None)),
        ("Write", {"file_path": "/shop/a.py"}, "File has not been read yet.", ("edit_stale", "unread-file")),
        ("Skill", {"skill": "ship"}, "<tool_use_error>Unknown skill: ship</tool_use_error>", ("tool_misuse", "ship")),
        ("mcp__db__ask", {}, "MCP error -32602: Invalid params", ("tool_misuse", "mcp__db__ask")),
        ("WebFetch", {"url": "https://a.io/b?c=d"}, "Request failed with status code 403", ("auth", "a.io")),
        ("mcp__db__ask", {}, "It went wrong.", ("other", None)),
    ],
)
def test_a_tool_error_gets_its_cause_and_subject(transcript, query, tool, arguments, error, right):
    transcript.result(transcript.call(tool, **arguments), error, error=True)
    assert query(CAUSE, transcript) == [right]


@told_in(*FORMATS)
def test_without_commands_no_subject_comes_from_output_alone(agent, query, settings_file):
    settings_file("keep_commands = false")
    agent.shell("./job", "sh: 1: jq: not found", 127)
    agent.shell("jq . a.json", "sh: 1: jq: not found", 127)
    agent.shell("ls *.py", "zsh:1: no matches found: *.py", 1)
    assert [subject for _, subject in query(CAUSE, agent)] == [None, "jq", "glob"]


@told_in(*FORMATS)
def test_a_search_that_finds_nothing_has_not_failed_in_any_runtime(agent):
    for command, exit_code in [("rg total", 1), ("make | grep x", 1), ("make && grep -q x a", 1), ("rg '('", 2)]:
        agent.shell(command, exit_code=exit_code)
    assert [call.status for call in read(agent).calls] == ["ok", "ok", "failed", "failed"]


def test_a_search_that_claude_code_lets_pass_has_the_same_cause(transcript):
    details = {"stdout": "", "returnCodeInterpretation": "No matches found"}
    transcript.result(transcript.call("Bash", command="rg total"), toolUseResult=details)
    assert [(call.status, call.cause) for call in read(transcript).calls] == [("ok", "no_match")]


def test_a_memory_file_that_is_not_written_yet_is_no_wrong_path(transcript, query):
    memory = "/home/kim/.claude/projects/-work-shop/memory/MEMORY.md"
    for path in (memory, "/work/shop/memory/MEMORY.md"):
        transcript.result(transcript.call("Read", file_path=path), "File does not exist.", error=True)
    transcript.shell(f"cat {memory}", f"cat: {memory}: No such file or directory", 1)
    assert query(CAUSE, transcript) == [("no_match", None), ("path_not_found", "MEMORY.md"), ("no_match", None)]


def test_friction_counts_every_subject_of_a_call_and_shares_its_cost(transcript, query):
    filler = "a.py:9:89: E501 Line too long\n" * 2000
    transcript.shell("make lint", f"{filler}a.py:1:8: F401 unused\n{filler}Would reformat: a.py", 2)
    transcript.shell("cat a.md b.md", "cat: a.md: No such file or directory\ncat: b.md: No such file or directory", 1)
    transcript.reply()
    assert query(CAUSE, transcript) == [("lint_failed", "E501"), ("path_not_found", "a.md")]
    [(usd,)] = query("SELECT DISTINCT list_price_usd / 6 FROM requests")
    shares = dict(query(f"SELECT subject, round(cost_usd / {usd}) FROM friction"))
    assert shares == {"E501": 2, "F401": 2, "ruff-format": 2, "a.md": 3, "b.md": 3}
