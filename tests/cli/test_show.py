import json
from pathlib import Path

import polars as pl
import pytest

import agent_debrief
from agent_debrief.reports.sessions.excerpts import one_line
from tests.formats import FORMATS, told_in
from tests.support import Tools, everything_in, fetch, serving, submit

RED = "collecting\n" * 50 + "E assert planted_total == 3\nFAILED test_cart.py::test_total\n1 failed, 2 passed in 0.1s"


def end_red(builder):
    builder.prompt("Mend the planted cart.")
    builder.edit("cart.py")
    builder.shell("pytest", RED, 1)
    builder.reply("A planted reply.")
    return builder.save()


@told_in(*FORMATS[:3])
def test_a_story_has_its_turns_files_and_the_lines_that_decided_a_finding(cli, agent):
    end_red(agent)
    story = cli.json("show", agent.session_id[:8])
    assert [turn["prompt"] for turn in story["turns"]] == ["Make the tests pass.", "Mend the planted cart."]
    assert sum(turn["cost_usd"] or 0 for turn in story["turns"]) == pytest.approx(story["session"]["cost_usd"])
    assert (story["first_prompt"], story["files_changed"]) == ("Make the tests pass.", ["cart.py"])
    assert story["resume_command"].startswith("cd /work/shop && ")
    assert story["resume_command"].endswith(agent.session_id)
    [evidence] = story["findings"]
    assert evidence["calls"][-1]["output"] == RED.split("\n")[-3:]
    text = cli("show", agent.session_id).stdout
    assert "| E assert planted_total == 3" in text
    assert "collecting" not in text


@pytest.mark.parametrize(
    ("command", "noise", "telling"),
    [
        ("npm test", ["✔ reports load errors", "✔ retries a failed call"], ["1 failing", "1) Cart", "Error: no total"]),
        ("pytest -v", ["t.py::test_error PASSED [ 50%]"], ["t.py::test_a FAILED [100%]", "1 failed, 1 passed in 0.1s"]),
        (
            "cargo test",
            ["test shows_error ... ok"],
            ["test adds ... FAILED", "test result: FAILED. 1 passed; 1 failed"],
        ),
        ("go test ./...", ["ok shop/errors 0.1s"], ["cart.go:4:8: undefined: sum", "FAIL shop/cart [build failed]"]),
        ("go test ./... && golangci-lint run", ["ok shop/cart 0.1s"], ["1 issues:", "* intrange: 1"]),
        ("git add out", [], ["The following paths are ignored by one of your .gitignore files:", "out"]),
        ("rg sum cart.go docs", ["cart.go:4: return sum"], ["rg: docs: No such file or directory (os error 2)"]),
    ],
)
def test_the_quoted_lines_say_what_failed_and_leave_out_what_passed(cli, transcript, command, noise, telling):
    transcript.shell(command, "\n".join([*noise, *telling]), 2)
    assert cli.json("show", transcript.save(), "--at", "3")["at"]["call"]["output"] == telling


def test_the_reason_for_a_failure_is_quoted_however_many_tests_failed(cli, transcript):
    names = [f"t.py::test_{number} FAILED" for number in range(30)]
    transcript.shell("pytest -v", "\n".join([*names, "E   KeyError: 'total'", "30 failed in 0.1s"]), 1)
    [evidence] = cli.json("show", transcript.save())["findings"]
    assert evidence["calls"][0]["output"] == [*names[:3], "E KeyError: 'total'", "30 failed in 0.1s"]


def test_a_printed_place_opens_its_call_also_in_a_subagents_file(cli, transcript):
    transcript.shell("ls", "of the main agent")
    helper = transcript.subagent()
    helper.prompt()
    helper.shell("ls", "of the subagent")
    transcript.save(), helper.save()
    for arguments, output in [
        ([transcript.session_id, "--at", "3"], "of the main agent"),
        ([f"{transcript.path}:3"], "of the main agent"),
        ([transcript.session_id, "--at", f"{helper.path.name}:3"], "of the subagent"),
        ([f"{helper.path}:3"], "of the subagent"),
    ]:
        assert cli.json("show", *arguments)["at"]["call"]["output"] == [output]
    assert "nearest" in cli("show", transcript.session_id, "--at", "99").stdout
    assert "neither a line" in cli("show", transcript.session_id, "--at", "0", code=2).stderr
    assert "no call" in cli("show", transcript.session_id, "--at", "other.jsonl:3", code=2).stderr


@pytest.mark.parametrize(
    "text",
    [
        "the password is Hunter2Secret",
        "API_KEY=Hunter2Secret",
        '{"client_secret": "Hunter2Secret"}',
        "Authorization: Bearer Hunter2Secret",
        "postgres://admin:Hunter2Secret@db/shop",
        "ghp_Hunter2Secret0123456789",
        "-----BEGIN RSA PRIVATE KEY-----\nHunter2Secret\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_secrets_and_control_characters_are_not_shown(cli, transcript, text):
    transcript.prompt(f"Use {text} \x1b[2J\x07\u202e now")
    transcript.shell("make deploy", f"error: \x1b]0;title\x07{text}\x08", 1)
    transcript.save()
    shown = cli("show", transcript.session_id).stdout + cli("show", transcript.session_id, "--at", "4").stdout
    assert "Use " in shown
    assert "error:" in shown
    assert not [each for each in ("Hunter2", "\x1b", "\x07", "\x08", "\u202e") if each in shown]


def test_a_password_that_a_program_repeats_is_not_shown(cli, transcript):
    transcript.shell("twine upload -p hunter22 dist/*", "error: hunter22 was refused", 1)
    assert cli.json("show", transcript.save(), "--at", "3")["at"]["call"]["output"] == ["error: … was refused"]


def test_long_text_is_cut_short(cli, transcript):
    transcript.prompt("word " * 10_000)
    transcript.shell("make", "".join(f"error {number} {'word ' * 100}\n" for number in range(1000)), 1)
    assert len(cli("show", transcript.save(), "--at", "4").stdout) < 6000


def test_without_its_transcript_or_with_the_setting_off_a_story_stands_on_stored_rows(cli, transcript, settings_file):
    end_red(transcript)
    settings_file("show_text = false")
    switched_off = cli("show", transcript.session_id).stdout
    settings_file("")
    transcript.path.unlink()
    gone = cli("show", transcript.session_id).stdout
    for text, reason in ((switched_off, "`show_text` is off"), (gone, "The transcript is gone")):
        assert all(part in text for part in (reason, "cart.py", "pytest", "The last test run failed"))
        assert "planted" not in text


def test_a_folder_of_sessions_is_refused(cli, corpus):
    assert "several sessions" in cli("show", corpus, code=2).stderr


def test_transcript_text_appears_in_show_and_on_the_session_page_only(cli, transcript, store, tmp_path):
    transcript.records.append({"type": "custom-title", "customTitle": "A planted title"})
    end_red(transcript)
    name, planted = transcript.session_id, ("planted title", "planted cart", "planted_total")
    with serving(cli) as home, Tools() as tools:
        for text in (cli("show", name).stdout, fetch(f"{home}sessions/{name}/").text):
            assert all(each in text for each in planted)
        link = cli("reviews", "request", name).stdout.strip()
        elsewhere = [fetch(link).text]
        assert submit(link).status == 200
        elsewhere += [fetch(home + path).text for path in ("", "fixes/", "sessions/", "trends/", "history/")]
        elsewhere += [json.dumps(tools(tool, path=name)) for tool in ("analyze_session", "find_loops")]
    for command in (["analyze", name], ["sessions"], ["fixes"], ["report"], ["reviews"], ["doctor"]):
        elsewhere.append(cli(*command, "--json").stdout)
    cli("export", tmp_path / "bundle", "--label", "laptop", "--with-commands")
    for folder in (store, tmp_path / "bundle"):
        elsewhere += [everything_in(folder).decode("latin-1")]
        elsewhere += [str(pl.read_parquet(path).rows()) for path in folder.rglob("*.parquet")]
    assert not [text for text in elsewhere if "planted" in text]


def test_a_place_without_a_call_shows_the_request_made_there(cli, transcript):
    transcript.reply(input_tokens=0, cache_read_input_tokens=0, cache_creation_input_tokens=100_000)
    transcript.wait(hours=2)
    transcript.reply(input_tokens=0, cache_read_input_tokens=0, cache_creation_input_tokens=100_000)
    place = f"{transcript.save()}:3"
    assert cli.json("show", place)["at"]["call"] is None
    shown = cli("show", place).stdout
    assert ("a context of 100,000 tokens" in shown, "the cache had expired after 2h 00m" in shown) == (True, True)


@told_in("opencode-database")
def test_a_place_in_a_database_opens_as_it_was_printed(cli, agent):
    end_red(agent)
    [finding] = cli.json("analyze", agent.session_id)["sessions"][0]["findings"]
    assert cli.json("show", f"{finding['path']}:{finding['line_number']}")["at"]["call"]["test_outcome"] == "failed"
    assert agent_debrief.analyze(Path(finding["path"])).session_id == agent.session_id


@pytest.mark.parametrize(
    "text",
    [
        "mysql -uroot -p{} shop",
        "curl -u admin:{} https://example.com",
        "docker login -u me -p {}",
        "sshpass -p {} ssh host",
        "redis-cli -h db -a {} ping",
        "redis-cli AUTH default {}",
        "ldapadd -x -w {}",
        "keytool -storepass {}",
        "aws configure set aws_secret_access_key {}",
        "echo {} | docker login --password-stdin",
        "CREATE USER me IDENTIFIED BY '{}'",
        "DB_PASS: {}",
        "dbPassword: {}",
        "PGPASSWORD=a&{} psql",
        'password   = "{}"',
        'password: str = "{}"',
        "**Password:** {}",
        "<password>{}</password>",
        "SECRET_KEY_BASE={}",
        "DB_PASSWORD_PROD={}",
        "X-Api-Key: {}",
        "Password for admin: {}",
        "A temporary password is generated for root@localhost: {}",
        "define('DB_PASSWORD', '{}');",
        "smbclient //srv/a -U admin%{}",
    ],
)
def test_a_password_that_a_label_or_a_flag_marks_is_hidden(text):
    assert one_line(text.format("tigerlily")).count("…") == 1
    assert "tigerlily" not in one_line(text.format("tigerlily"))


@pytest.mark.parametrize(
    "text",
    [
        "invalid token: expired",
        "invalid token: jwt expired",
        "Failed to refresh token: connection refused",
        "Unexpected token: }",
        "password: required",
        "--- PASS: TestCart (0.01s)",
        "pass: 3, fail: 0",
        "psql -U me -p 5432 shop",
        "docker run -u 1000:1000 -p 8080:80 shop",
        "mkdir -p build && git push -u origin HEAD",
        'curl -H "Authorization: Bearer $TOKEN" localhost',
    ],
)
def test_a_harmless_word_beside_a_label_is_shown(text):
    assert one_line(text) == text


def test_a_command_is_shown_whole_without_its_marked_secrets_and_its_heredocs(cli, transcript):
    transcript.shell("./deploy.sh acme --token abcd && cat > a.ini <<EOF\nbody\nEOF", "abcd was refused", 1)
    call = cli.json("show", transcript.save(), "--at", "3")["at"]["call"]
    assert (call["action"], call["output"][-1]) == ("./deploy.sh acme --token … && cat > a.ini <<…", "… was refused")
