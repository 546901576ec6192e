import json
import os
import subprocess
import sys
import tempfile
from datetime import UTC, datetime

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

import agent_debrief
from agent_debrief.cli.app import debrief
from agent_debrief.demo.corpus import write_corpus
from tests.builders.claude_code import ClaudeCodeBuilder
from tests.formats import FORMATS, started
from tests.support import end_daemon

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--pin", action="store_true", help="Add to the public surface, and renew the golden rows.")
    parser.addoption("--quick", action="store_true", help="Test only the readers, and the rules in one format.")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        config.hook.pytest_deselected(items=[item for item in items if not is_quick(item)])
        items[:] = filter(is_quick, items)


def is_quick(item):
    """Whether it tests a reader or a rule, without a store or a command, and in Claude Code's format if in several."""
    agent = item.callspec.params.get("agent", FORMATS[0]) if hasattr(item, "callspec") else FORMATS[0]
    return (
        item.path.parent.name in ("pipeline", "queries")
        and agent == FORMATS[0]
        and not {"cli", "query", "corpus", "store"} & set(item.fixturenames)
    )


@pytest.fixture
def pinning(request):
    return request.config.getoption("--pin")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the real home folder, store or settings."""
    home, scratch = tmp_path / "home", tmp_path / "scratch"
    home.mkdir()
    scratch.mkdir()
    for name in [
        name
        for name in os.environ
        if name.startswith(
            (
                "CLAUDE",
                "CODEX",
                "GEMINI",
                "OPENCODE",
                "COPILOT",
                "PI_",
                "DEBRIEF",
                "XDG_",
                "FORCE_COLOR",
                "NO_COLOR",
                "COLUMNS",
            )
        )
    ]:
        monkeypatch.delenv(name)
    for name, value in {"HOME": home, "USERPROFILE": home, "DEBRIEF_STORE": tmp_path / "store", "TZ": "UTC"}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv("DEBRIEF_TRACEBACK", "1")
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    return home


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture(autouse=True)
def _no_server_is_left(tmp_path):
    """Whatever asks for a review link starts a process, which would stay for a day."""
    yield
    end_daemon(tmp_path / "store")


@pytest.fixture
def root(home):
    """Claude Code's own folder, which is read by default."""
    root = home / ".claude" / "projects"
    root.mkdir(parents=True)
    return root


@pytest.fixture
def codex_root(home):
    return home / ".codex" / "sessions"


@pytest.fixture
def transcript(root):
    """A Claude Code session that has had its first prompt."""
    builder = ClaudeCodeBuilder(root)
    builder.prompt()
    return builder


@pytest.fixture(params=FORMATS[:3])
def agent(request, root, home):
    """The same, once in each format of Claude Code and Codex, or in those that `told_in` names."""
    return started(request.param, home)


@pytest.fixture
def analyze():
    """Saves the builders, and analyzes the first one's file."""

    def run(*builders, **options):
        paths = [builder.save() for builder in builders]
        return agent_debrief.analyze(str(paths[0]), **options)

    return run


@pytest.fixture
def query():
    """Saves the builders, ingests the default folders, and returns a query's rows as tuples."""

    def run(sql, *builders):
        for builder in builders:
            builder.save()
        agent_debrief.ingest()
        return agent_debrief.sql(sql).rows()

    return run


@pytest.fixture
def settings_file(tmp_path, monkeypatch):
    def write(text):
        path = tmp_path / "settings.toml"
        path.write_text(text, encoding="utf-8")
        monkeypatch.setenv("DEBRIEF_SETTINGS", str(path))
        return path

    return write


class Cli:
    def __call__(self, *arguments, code=0, input=None):
        result = CliRunner().invoke(debrief, list(map(str, arguments)), input=input, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    def json(self, *arguments, code=0):
        return json.loads(self(*arguments, "--json", code=code).stdout)

    def start(self, *arguments, **options):
        """The command as a process of its own."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen([sys.executable, "-m", "agent_debrief", *map(str, arguments)], **options)


@pytest.fixture
def cli():
    return Cli()


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """Sixty sessions of both runtimes, ending on 1 June 2026. Shared: do not change it."""
    folder = tmp_path_factory.mktemp("corpus")
    write_corpus(folder, 60, end=datetime(2026, 6, 1, tzinfo=UTC))
    return folder
