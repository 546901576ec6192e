"""No prompt, reply, file body or output is kept, and a repeated command only once it is redacted."""

import json
import random
import string

import pyarrow.parquet as pq
import pytest

from agent_debrief.core.versions import READER_RULES
from agent_debrief.demo.claude_code import ClaudeCodeBuilder
from agent_debrief.pipeline.shell.redaction import redact
from agent_debrief.queries.catalog import view_names
from tests.support import everything_in, get_stuck

SECRET = "hunter2"


@pytest.mark.parametrize(
    "command",
    [
        "API_TOKEN=hunter2 ./deploy.sh",
        "export A='x hunter2'; make",
        "$env:TOKEN = 'hunter2'; make",
        "KEYS=(a hunter2) make",
        "./deploy.sh --password hunter2",
        "./deploy.sh --api-key=hunter2",
        "./deploy.sh --clientSecret hunter2",
        "mysql -u root -phunter2 shop",
        "docker login -u me -p hunter2",
        "sshpass -p hunter2 ssh host",
        "redis-cli -a hunter2 ping",
        "redis-cli AUTH hunter2",
        "aws configure set aws_secret_access_key hunter2",
        "openssl rsa -passin pass:hunter2",
        "curl -u me:hunter2 https://example.com",
        "curl -H 'Authorization: Bearer hunter2' https://example.com",
        "curl -H X-Key:hunter2 https://example.com",
        'curl -sd \'{"k":"hunter2"}\' https://example.com',
        "curl 'https://example.com/a?key=hunter2'",
        "psql postgres://me:hunter2@db/shop",
        "git clone https://hunter2@example.com/a.git",
        "echo hunter2 > .env",
        "printf %s hunter2 | docker login --password-stdin",
        "cat > conf <<'EOF'\nhunter2\nEOF\nmake",
        "cat > conf <<EOF\nhunter2",
        "tee conf <<< hunter2",
        "git commit -m hunter2",
        "git commit -am 'the key is hunter2'",
        "python3 -c \"login('hunter2')\"",
        "sed -i s/old/hunter2/ conf.ini",
        "./run $(cat <<EOF\nhunter2\nEOF\n)",
        "make # hunter2",
        "docker exec db /usr/bin/mysql -phunter2",
        "curl.exe -fsSLu me:hunter2 https://example.com",
        "curl -sume:hunter2 --proxy-user me:hunter2 https://example.com",
        "mongodump -p hunter2",
        "npm config set //example.com/:_authToken hunter2",
        "sqlplus scott/hunter2@orcl",
        "@'\nname = 'a hunter2 b'\n'@ | python -",
        "cat > a <<EOF\n\tEOF\nhunter2\nEOF",
        "./run aB3-x9Qz_hunter2-Kp7/mN4q_Rt8",
        "curl https://example.com/api/webhooks/1234/aB3-x9Qz_hunter2-Kp7mN4q_Rt8",
        "./run 'hunter2",
        "./run sk-ant-api03-hunter2aaaaaaaa",
        "./run ghp_hunter2aaaaaaaaaaaaa",
        "./run Zm9vhunter2YmFyYmF6cXV4MTIz",
        "./login hunter2",
        "twine upload -u me -p hunter2 dist/*",
        "redis-cli AUTH default hunter2",
        "az login --service-principal -u me -p hunter2",
        "an-unknown-tool connect db hunter2 -x hunter2 --anything hunter2",
    ],
)
def test_secrets_are_redacted(command):
    assert SECRET not in redact(command)


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("cd api &&  uv run pytest tests/test_a.py::test_b -q 2>&1 | tail -5", None),
        ("go test ./cart -run 'TestA|TestB' -count=1", None),
        ("docker compose up -d --wait", None),
        ("pnpm --filter web build && git push origin fix/cart", None),
        ("twine upload -p abc dist/*", "twine upload -p … dist/*"),
        ("rg -n 'a b' src/cart.py", "rg -n … src/cart.py"),
        ("dotnet test src/ShopCart.IntegrationTests/ShopCartIntegrationTests.csproj", None),
        ("A=1 ./deploy.sh --token abc --force", "A=… ./deploy.sh --token … --force"),
        ("cat > a.py <<EOF\nx\nEOF\npython a.py", "cat >a.py <<…; python a.py"),
        ("make " + "target " * 100, "make " + "target " * 56 + "…"),
    ],
)
def test_what_identifies_a_command_stays(command, shown):
    assert redact(command) == (shown or " ".join(command.split()))
    assert redact(redact(command)) == redact(command)


@pytest.mark.parametrize("alphabet", ["~._-", "+/"])
@pytest.mark.parametrize("command", ["./deploy.sh {}", "az login -p {}", "npm run deploy {}", "make {}"])
def test_a_random_key_is_hidden_wherever_it_stands(command, alphabet):
    chance = random.Random(1)
    for _ in range(200):
        key = "".join(chance.choices(string.ascii_letters + string.digits + alphabet, k=40))
        shown = redact(command.format(key))
        assert not any(key[start : start + 20] in shown for start in range(21)), shown


@pytest.fixture
def planted(agent):
    agent.prompt(f"My key is {SECRET}.")
    agent.reply(f"Noted: {SECRET}.")
    agent.shell(f"./once.sh {SECRET}", output=SECRET)
    for _ in range(3):
        agent.create(".env", f"KEY={SECRET}\n")
    for _ in range(3):
        agent.shell(f"TOKEN={SECRET} ./deploy.sh --password {SECRET}", output=f"bad key {SECRET}", exit_code=1)
    agent.path.parent.mkdir(parents=True, exist_ok=True)
    agent.path.write_text(agent.text() + f"{SECRET} is no JSON\n")
    return agent


def test_planted_secrets_reach_no_output_and_no_file(planted, cli, store, tmp_path):
    commands = [["report"], ["sessions"], ["loops"], ["cost"], ["doctor"], ["analyze", planted.path]]
    commands += [["sql", f"FROM {view}"] for view in view_names()]
    shown = "".join(cli(*command, *flag).output for command in commands for flag in ([], ["--json"]))
    cli("export", tmp_path / "bundle", "--label", "me", "--with-commands")
    files = [file for folder in (store, tmp_path / "bundle") for file in folder.rglob("*") if file.is_file()]
    kept = "".join(
        str(pq.read_table(file).to_pylist() if file.suffix == ".parquet" else file.read_bytes()) for file in files
    )

    assert "./deploy.sh --password …" in shown
    assert "./deploy.sh --password …" in kept
    assert SECRET not in shown + kept
    assert "once.sh hunter" not in kept


def test_a_setting_keeps_no_command_and_purges_those_already_kept(planted, cli, settings_file):
    assert "./deploy.sh --password" in cli("loops").stdout
    planted.path.unlink()
    settings_file("keep_commands = false")
    assert [loop["signature"] for loop in cli.json("loops", "--kind", "stuck")] == ["deploy.sh"]


def test_the_setting_clears_commands_and_the_names_that_they_gave_from_earlier_reports(root, cli, settings_file, store):
    for number in range(3):
        builder = ClaudeCodeBuilder(root, f"session {number}")
        builder.prompt()
        get_stuck(builder, "make skunkworks")
        builder.shell("python app.py", "ModuleNotFoundError: No module named 'warhead'", exit_code=1)
        builder.shell("cat payroll.csv", "cat: payroll.csv: No such file or directory", exit_code=1)
        builder.shell("jq . a.json", "bash: jq: command not found", exit_code=127)
        builder.save()
    cli("report")
    names = [b"skunkworks", b"warhead", b"payroll"]
    assert [name for name in names if name in everything_in(store / "reports")] == names

    settings_file("keep_commands = false")
    cli("ingest")
    assert [name for name in names if name in everything_in(store / "reports")] == []
    [report] = store.glob("reports/*/report.json")
    assert [fix["subject"] for fix in json.loads(report.read_bytes())["fixes"]["fixes"]] == ["jq"]


def test_an_upgrade_redacts_again_what_has_no_transcript_any_more(transcript, cli, store, monkeypatch):
    get_stuck(transcript, f"twine upload -p {SECRET}")
    transcript.save()
    with monkeypatch.context() as earlier:
        earlier.setattr("agent_debrief.pipeline.readers.recorder.redact", str)
        earlier.setattr("agent_debrief.pipeline.store.command_rules.READER_RULES", READER_RULES - 1)
        cli("report")
    assert SECRET.encode() in everything_in(store / "reports")
    transcript.path.unlink()

    monkeypatch.setattr("agent_debrief.workspace.redacting._QUIET_REPORTS", 0)
    assert "Redacting the commands in" in cli("ingest").stderr
    assert [loop["signature"] for loop in cli.json("loops")] == ["twine upload -p …"]
    assert SECRET.encode() not in everything_in(store / "reports")
    assert "twine upload -p …".encode() in everything_in(store / "reports")


def test_the_store_is_private_to_its_user(transcript, cli, store):
    transcript.save()
    cli("report")
    assert {(path.is_dir(), path.stat().st_mode & 0o777) for path in [store, *store.rglob("*")]} == {
        (True, 0o700),
        (False, 0o600),
    }
