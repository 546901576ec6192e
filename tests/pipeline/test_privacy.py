"""No prompt, reply, file body or output is kept, and a repeated command only once it is redacted."""

import pyarrow.parquet as pq
import pytest

from agent_debrief.pipeline.shell.redaction import redact
from agent_debrief.queries.catalog import view_names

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
        ("dotnet test src/ShopCart.IntegrationTests/ShopCartIntegrationTests.csproj", None),
        ("A=1 ./deploy.sh --token abc --force", "A=… ./deploy.sh --token … --force"),
        ("cat > a.py <<EOF\nx\nEOF\npython a.py", "cat >a.py <<…; python a.py"),
        ("make " + "target " * 100, "make " + ("target " * 100)[:394] + "…"),
    ],
)
def test_what_identifies_a_command_stays(command, shown):
    assert redact(command) == (shown or " ".join(command.split()))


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


def test_the_store_is_private_to_its_user(transcript, cli, store):
    transcript.save()
    cli("report")
    assert {(path.is_dir(), path.stat().st_mode & 0o777) for path in [store, *store.rglob("*")]} == {
        (True, 0o700),
        (False, 0o600),
    }
