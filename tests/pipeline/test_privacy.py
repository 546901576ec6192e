"""No prompt, reply, file body or output is kept, and a repeated command only once it is redacted."""

import json
import random
import string

import pyarrow.parquet as pq
import pytest

from agent_debrief.demo.claude_code import ClaudeCodeBuilder
from agent_debrief.pipeline.shell.redaction import redact
from agent_debrief.queries.catalog import view_names
from tests.formats import read
from tests.support import everything_in, get_stuck

SECRET = "hunter2"


def repeated(transcript, command, output="", exit_code=1):
    """The row of a command's second run."""
    for _ in range(2):
        transcript.shell(command, output, exit_code)
    return read(transcript).calls[-1]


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
        "./deploy.sh correct/hunter2/battery",
        "./deploy.sh ./hunter2.txt",
        "npm run deploy hunter2",
        "npx turbo run build --token hunter2",
        "pytest --db hunter2",
        "uv run --unknown hunter2 pytest",
        "docker run image hunter2",
        "./login a&hunter2",
        "TOKEN=correct hunter2",
        "curl https://me:a@hunter2/b@example.com",
        "./run --password --hunter2",
        "an-unknown-tool connect db hunter2 -x hunter2 --anything hunter2",
    ],
)
@pytest.mark.parametrize("exit_code", [0, 1])
def test_secrets_are_not_stored_whether_or_not_the_command_worked(transcript, command, exit_code):
    assert SECRET not in str(repeated(transcript, command, f"Not {SECRET}.", exit_code))


@pytest.mark.parametrize(
    ("command", "output", "exit_code", "shown"),
    [
        # The vocabulary.
        ("docker compose up -d --wait", "", 1, None),
        ("pnpm --filter web build && git push --force-with-lease origin main", "", 1, None),
        ("git push origin fix/cart", "", 0, "git push origin …"),
        ("twine upload -p test dist/*", "", 1, "twine upload -p … dist/*"),
        ("CI=1 ACME=2 make -j4 -Dsecret", "", 2, "CI=… … make -j4 -D…"),
        # A test runner.
        ("cd api &&  uv run pytest tests/test_a.py::test_b -q 2>&1 | tail -5", "", 0, None),
        (
            "API_KEY=a go test ./cart -run 'TestA|TestB' -count=1",
            "",
            1,
            "API_KEY=… go test ./cart -run 'TestA|TestB' -count=1",
        ),
        ("npm test -- --grep=Cart ui/cart.spec.ts", "", 1, None),
        ("npm run test:e2e -- admin hunter2", "", 1, "npm run test:e2e -- …"),
        ("task login -- hunter2", "", 0, "task login -- …"),
        # The file tools.
        ("mypy shop/cart.py shop/tax.py shop/ other.py", "", 1, "mypy shop/cart.py shop/tax.py shop/ …"),
        # The result.
        ("./deploy.sh --token abc --force", "", 1, "./deploy.sh --token … --force"),
        ("python tools/tally.py --yearly", "", 0, None),
        ("python tools/tally.py --yearly", "", 1, "python tools/tally.py …"),
        ("./tally --yearly", "error: unknown option '--yearly'", 1, None),
        ("make hunter2", "boom", 2, "make …"),
        ("make hunter2 | tail", "boom", 0, "make … | tail"),
        ("make tally", "", 0, None),
        ("make tally", "make: *** [Makefile:3: tally] Error 1", 2, None),
        ("make tally", "make: *** No rule to make target 'tally'.  Stop.", 2, None),
        ("npm run tally", "> shop@1.0.0 tally\n> tsx a.ts", 1, None),
        ("curl https://api.acme.io:8443/hooks/T012?a=b", "", 0, "curl https://api.acme.io:8443/…"),
        ("curl https://api.acme.io/health", "", 22, "curl https://…"),
        ("git add notes/acme.md", "", 0, None),
        ("git add notes/acme.md", "", 1, "git add …"),
        # A line that sets or loads secrets.
        ("TOKEN=abc ./tally.sh", "", 0, "TOKEN=… …"),
        ("source secrets.sh && make tally", "", 0, "source … && make …"),
        ("source .venv/bin/activate && make tally", "", 0, None),
        ("cat > shop/cart.py <<EOF\nx\nEOF\nmake", "", 2, "cat >shop/cart.py <<…; make"),
        ("make " + "target " * 100, "", 2, "make " + "target " * 56 + "…"),
    ],
)
def test_a_word_stays_if_something_vouches_for_it(transcript, command, output, exit_code, shown):
    transcript.read("shop/cart.py")
    transcript.edit("shop/tax.py")
    assert repeated(transcript, command, output, exit_code).command == (shown or " ".join(command.split()))


@pytest.mark.parametrize(
    ("command", "output", "subject"),
    [
        ("env $(cat .env | xargs) npm start", "env: ‘hunter2’: No such file or directory", None),
        ('eval "$(cat .env)"; npm start', "bash: hunter2: command not found", None),
        ("source secrets.sh && npm start", "secrets.sh: line 4: hunter2: command not found", None),
        ("curl -u $USER $PASSWORD https://a.io", "curl: (6) Could not resolve host: hunter2", None),
        ("curl -u me hunter2 https://a.io", "curl: (6) Could not resolve host: hunter2", None),
        ("PGPASSWORD=x&hunter2 psql", "bash: hunter2: command not found", None),
        ("mysql -pab;hunter2", "bash: hunter2: command not found", None),
        ("PHRASE=correct hunter2", "bash: hunter2: command not found", None),
        ("./deploy.sh a/hunter2", "./deploy.sh: line 3: a/hunter2: No such file or directory", None),
        ("pip install $TOKEN", "ERROR: No matching distribution found for hunter2", None),
        ("make $TOKEN", "make: *** No rule to make target 'hunter2'.  Stop.", None),
        ("sudo apt install jq\nhunter2", "bash: line 2: hunter2: command not found", None),
        ("sed -i '' s/x/hunter2/ a.yml", "sed: can't read s/x/hunter2/: No such file or directory", None),
        ("acmectl status", "bash: acmectl: command not found", "acmectl"),
        ("./job", "sh: 1: jq: not found", "jq"),
        ("npm run lint", "> shop@1.0.0 lint\n> acmelint .\n\nsh: acmelint: command not found", "acmelint"),
        ("source .env && python a.py", "ModuleNotFoundError: No module named 'acme'", "acme"),
        ("cat docs/acme.md", "cat: docs/acme.md: No such file or directory", "acme.md"),
        ("curl https://api.acme.io/a", "curl: (6) Could not resolve host: api.acme.io", "api.acme.io"),
        ("ssh me@ci.acme.io ls", "ssh: Could not resolve hostname ci.acme.io: not known", "ci.acme.io"),
    ],
)
def test_a_word_that_only_an_error_repeats_is_no_subject(transcript, command, output, subject):
    call = repeated(transcript, command, output, 127)
    assert call.cause not in (None, "other")
    assert (call.subject or call.printed_subject, SECRET in str(call)) == (subject, False)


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
        agent.shell(f"./deploy.sh --password {SECRET}", output=f"bad key {SECRET}", exit_code=1)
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
        get_stuck(builder, "pytest skunkworks")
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
    assert [fix["subject"] for fix in json.loads(report.read_bytes())["fixes"]["observations"]] == ["jq"]


def test_the_store_is_private_to_its_user(transcript, cli, store):
    transcript.save()
    cli("report")
    assert {(path.is_dir(), path.stat().st_mode & 0o777) for path in [store, *store.rglob("*")]} == {
        (True, 0o700),
        (False, 0o600),
    }
