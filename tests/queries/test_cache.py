"""The cache changes no answer, works out only what changed, and keeps nothing that must go."""

import random
import shutil
import stat
from datetime import timedelta

import msgspec
import pytest

import agent_debrief
from agent_debrief.demo.builder import START
from agent_debrief.pipeline.store import cache_folder
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.queries.database import Database
from agent_debrief.queries.questions.fixes import recurrences
from agent_debrief.workspace import Workspace
from tests.builders.claude_code import ClaudeCodeBuilder
from tests.support import everything_in, get_stuck

QUESTIONS = [
    *(f"main.{view}" for view in ("sessions", "transcripts", "findings", "loops", "spend", "friction", "requests")),
    *("baseline.patterns", "derived.session_names", "questions.session_rows"),
]
SETTINGS = [
    "loop_threshold = 2",
    'timezone = "Asia/Kolkata"\nfailure_rate_min_calls = 2',
    "[prices.claude-sonnet-4-6]\ninput = 9\noutput = 90",
    '[repositories]\n"/work/*" = "all"',
    "keep_commands = false",
]


def rounded(value):
    if isinstance(value, dict):
        return {key: rounded(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(rounded, value))
    return round(value, 8) if isinstance(value, float) else value


def answers(names, *, is_cached, **filters):
    with Workspace.of(**filters).open() as database:
        if not is_cached:
            database._cache = None
        results = {name: database.connection.sql(f"FROM {database.address_of(name)}") for name in names}
        found = {name: (rows.types, sorted(rounded(rows.fetchall()), key=repr)) for name, rows in results.items()}
        return found, rounded(msgspec.to_builtins(recurrences(database).rows)) if "main.friction" in names else None


class History:
    """A store to which anything may happen."""

    def __init__(self, seed, root, store, cli, settings_file):
        self.random, self.root, self.store, self.cli, self.settings_file = (
            random.Random(seed),
            root,
            store,
            cli,
            settings_file,
        )
        self.builders, self.unseen_parents, self.started = [], [], 0

    def work(self, builder):
        for _ in range(self.random.randint(2, 5)):
            builder.wait(minutes=self.random.choice([0, 1, 7]))
            self.random.choice([
                builder.edit,
                builder.prompt,
                lambda: get_stuck(builder),
                lambda: builder.shell("pytest", "1 failed in 0.1s", 1),
                lambda: builder.shell("jq .", "sh: jq: command not found", 127),
                lambda: builder.reply(input_tokens=250_000, cache_read_input_tokens=0),
                lambda: builder.rollup(len(builder.records) / 10),
                lambda: builder.api_failure(),
            ])()  # fmt: skip
        return builder

    def session(self, root=None):
        self.started += 1
        start, cwd = START + timedelta(minutes=self.random.randrange(60)), self.random.choice(["/work/a", "/work/b"])
        builder = ClaudeCodeBuilder(root or self.root, f"session {self.started}", start=start, cwd=cwd)
        builder.prompt()
        return self.work(builder)

    def fork_of(self, parent):
        """Only the fork has the result of its parent's last call."""
        self.started += 1
        parent.reply()
        parent.rollup(len(parent.records) / 10)
        call = parent.shell("make", exit_code=None)
        fork = parent.fork(f"fork {self.started}")
        fork.result(call, "Exit code 2", error=True)
        self.work(fork).rollup(len(fork.records) / 5)
        return fork

    def keep(self, builder):
        self.builders.append(builder)
        builder.save()

    def add(self):
        self.keep(self.session())

    def grow(self):
        self.work(self.random.choice(self.builders)).save()

    def delegate(self):
        self.started += 1
        self.work(self.random.choice(self.builders).subagent(f"helper {self.started}")).save()

    def fork(self):
        self.keep(parent := self.session())
        fork = self.fork_of(parent)
        parent.save()
        self.check(QUESTIONS)  # The parent is cached before its fork changes it.
        self.keep(fork)

    def late_parent(self):
        self.keep(self.fork_of(parent := self.session()))
        self.check(QUESTIONS)
        self.keep(parent)

    def delete_file(self):
        self.random.choice(self.builders).path.unlink(missing_ok=True)

    def import_bundle(self):
        elsewhere = self.store.with_name(f"elsewhere-{self.started}")
        self.session(elsewhere / "root").save()
        (elsewhere / "root" / "copy.jsonl").write_text(self.work(self.random.choice(self.builders)).text())
        agent_debrief.ingest(elsewhere / "root", store=elsewhere / "store")
        self.cli("export", elsewhere / "bundle", "--label", "other", "--store", elsewhere / "store", "--no-ingest")
        self.cli("import", elsewhere / "bundle")

    def forget(self):
        self.cli("forget", self.builders.pop(self.random.randrange(len(self.builders))).session_id, "--yes")

    def repair(self):
        next((self.store / "tables").glob("calls-*")).write_bytes(b"damaged")
        self.cli("doctor", "--repair")

    def change_settings(self):
        self.settings_file(self.random.choice(SETTINGS))

    def check(self, names):
        agent_debrief.ingest()
        edge = (START + timedelta(seconds=self.random.randrange(5400))).isoformat()
        filters = self.random.choice([{}, {"since": edge}, {"until": edge}, {"project": "a"}])
        assert answers(names, is_cached=True, **filters) == answers(names, is_cached=False, **filters)


@pytest.mark.parametrize("seed", range(3))
def test_cached_equals_uncached_after_any_sequence_of_changes(seed, root, store, cli, settings_file):
    history = History(seed, root, store, cli, settings_file)
    changes = ["add", "grow", "delegate", "fork", "late_parent", "delete_file", "import_bundle", "forget", "repair"]
    history.add(), history.add(), history.check(QUESTIONS)
    for change in history.random.sample([*changes, "change_settings", "change_settings"], len(changes) + 2):
        getattr(history, change)()
        # Tables are refreshed only when they are asked for, so each falls behind by its own number of changes.
        history.check(QUESTIONS if change in ("fork", "late_parent") else history.random.sample(QUESTIONS, 2))
    history.check(QUESTIONS)
    assert list((store / "cache").glob("derived.totals-*"))


@pytest.fixture
def worked_out(monkeypatch):
    """The sessions whose tables are worked out, from now on."""
    found, of_sessions = [], Database.of_sessions

    def spy(database, session_ids, *arguments):
        found.extend(session_ids)
        return of_sessions(database, session_ids, *arguments)

    monkeypatch.setattr(Database, "of_sessions", spy)
    return found


@pytest.fixture
def cached(transcript, root, cli):
    """Two sessions, whose list has been asked for."""
    other = ClaudeCodeBuilder(root, "other")
    other.reply()
    other.save()
    get_stuck(transcript, "make deploy")
    transcript.save()
    assert len(cli.json("sessions")) == 2
    return transcript


def test_only_a_session_that_changed_is_worked_out_again(cached, worked_out, cli):
    cli("sessions")
    assert worked_out == []
    cached.shell("ls")
    cached.save()
    assert cli.json("sessions")[0]["tool_calls"] == 4
    assert worked_out == [cached.session_id]


def test_a_period_that_begins_within_a_quarter_of_an_hour_counts_only_what_follows(transcript, cli):
    transcript.reply(output_tokens=1)
    edge = (transcript.now + timedelta(milliseconds=1)).isoformat()
    transcript.reply(output_tokens=20)
    transcript.save()
    totals = [
        cli.json("cost", *flags)["total"]["output_tokens"] for flags in ([], ["--since", edge], ["--until", edge], [])
    ]
    assert totals == [21, 20, 1, 21]


@pytest.mark.parametrize("spoil", [lambda content: content[:-9], lambda content: content.replace(b"loop", b"pool")])
def test_a_damaged_table_is_worked_out_again(cached, store, cli, spoil):
    before = cli.json("sessions")
    for file in (store / "cache").glob("*.parquet"):
        file.write_bytes(spoil(file.read_bytes()))
    assert cli.json("sessions") == before


def test_a_one_off_flag_and_doctor_leave_the_cache_as_it_is(cached, store, cli):
    cached.shell("ls")
    agent_debrief.ingest(cached.save())
    before = everything_in(store / "cache")
    assert cli.json("sessions", "--loop-threshold", 4)[0]["problem_kinds"] == []
    cli("doctor")
    assert everything_in(store / "cache") == before


def test_where_no_table_can_be_written_the_answer_is_the_same(cached, store, cli):
    before = cli.json("sessions")
    shutil.rmtree(store / "cache")
    with cache_folder.lock(Store(), blocking=True):
        assert cli.json("sessions") == before
    assert not list((store / "cache").glob("*.parquet"))
    shutil.rmtree(store / "cache")
    (store / "cache").write_text("in the way")
    assert cli.json("sessions") == before


@pytest.mark.parametrize("reason", ["forget", "repair", "redaction"])
def test_what_removes_names_from_the_store_empties_the_cache(cached, store, cli, settings_file, reason):
    cli("loops")
    [table] = (store / "cache").glob("derived.repeats-*")
    assert stat.S_IMODE(table.stat().st_mode) == 0o600
    if reason == "forget":
        cli("forget", cached.session_id, "--yes")
    elif reason == "repair":
        next((store / "tables").glob("calls-*")).write_bytes(b"damaged")
        cli("doctor", "--repair")
    else:
        settings_file("keep_commands = false")
        cli("ingest")
    assert not list((store / "cache").glob("*.parquet"))


def test_a_reader_that_began_before_a_forget_does_not_write_the_session_back(cached, store, cli):
    shutil.rmtree(store / "cache")
    with Workspace.of().open() as database:
        cli("forget", cached.session_id, "--yes")
        assert cached.session_id in database.column("SELECT session_id FROM main.sessions", str)
    assert not list((store / "cache").glob("*.parquet"))


def test_a_backup_has_no_cache(cached, cli, tmp_path):
    cli("backup", tmp_path / "copy")
    assert not (tmp_path / "copy" / "cache").exists()
