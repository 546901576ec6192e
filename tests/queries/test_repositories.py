"""Clones and worktrees of one repository are one thing, and two things never share a name."""

import pytest

import agent_debrief
from agent_debrief.demo.claude_code import ClaudeCodeBuilder
from agent_debrief.demo.codex import CodexBuilder
from agent_debrief.pipeline.readers.remotes import remote_named

SHOP = "github.com/acme/shop"


def clone(folder, url="git@github.com:acme/shop.git"):
    (folder / ".git").mkdir(parents=True)
    config = f'[core]\n\tbare\n[remote "fork"]\n\turl = https://host.example/me/x\n[remote "origin"]\n\turl = {url}\n'
    (folder / ".git" / "config").write_text(config)
    return folder


@pytest.fixture
def session(root, codex_root):
    def write(cwd, remote=None):
        name = f"{cwd} {remote}"
        builder = CodexBuilder(codex_root, name, cwd=cwd) if remote else ClaudeCodeBuilder(root, name, cwd=str(cwd))
        if remote:
            builder.meta["git"] = {"repository_url": remote}
        builder.prompt()
        builder.shell("ls")
        builder.save()
        return builder

    return write


def repositories():
    agent_debrief.ingest()
    return dict(agent_debrief.sql("SELECT project, repository FROM sessions").rows())


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("git@github.com:acme/shop.git", SHOP),
        ("https://kim:hunter2@GitHub.com/acme/shop/", SHOP),
        ("https://x-access-token:p@ss@github.com/acme/shop.git?token=hunter2", SHOP),
        ("ssh://git@ssh.github.com:443/acme/shop.git", SHOP),
        ("https://gitlab.example/group/sub/shop.git", "gitlab.example/group/sub/shop"),
        ("https://github.com/..git", None),
        ("https://github.com/acme/../", None),
        ("/srv/git/shop.git", None),
        ("C:/git/shop", None),
        ("file:///srv/git/shop", None),
    ],
)
def test_a_remote_is_host_owner_and_name_without_credentials(url, name):
    assert remote_named(url) == name


def test_clones_subfolders_and_worktrees_fold_together(session, tmp_path):
    first, second = clone(tmp_path / "shop"), clone(tmp_path / "copy", "https://github.com/ACME/shop")
    (first / "apps" / "cli").mkdir(parents=True)
    worktree, entry = tmp_path / "elsewhere", first / ".git" / "worktrees" / "fix"
    for folder in (worktree, entry):
        folder.mkdir(parents=True)
    (worktree / ".git").write_text(f"gitdir: {entry}\n")
    (entry / "commondir").write_text("../..\n")
    for folder in (first, second, first / "apps" / "cli", worktree, first / ".claude" / "worktrees" / "deleted"):
        session(folder)
    session("/on/another/machine", remote="https://github.com/acme/shop.git")
    found = repositories()
    assert (len(found), {name.lower() for name in found.values()}, len(set(found.values()))) == (5, {SHOP}, 1)


def test_the_settings_go_before_the_remote_and_without_either_it_is_the_project(session, settings_file, home):
    clone(home, "git@github.com:kim/dotfiles.git")
    (home / "notes").mkdir()
    session(home / "notes")
    session("/evals/task-1/repo", remote="https://github.com/acme/shop")
    assert repositories() == {(home / "notes").as_posix(): (home / "notes").as_posix(), "/evals/task-1/repo": SHOP}
    settings_file('[repositories]\n"/evals/task-*" = "evals"\n"~/notes" = "notes"')
    assert set(repositories().values()) == {"evals", "notes"}


@pytest.mark.parametrize(("folder", "count"), [("/work/shop", 1), ("/workspace", 2)])
def test_a_folder_that_is_named_after_a_remote_lends_it_to_its_other_sessions(session, query, folder, count):
    session(folder)
    session(folder, remote="https://github.com/acme/shop")
    assert query("SELECT count(DISTINCT repository) FROM sessions") == [(count,)]


def test_a_repository_outlives_its_folder(session, tmp_path):
    builder = session(clone(tmp_path / "shop"))
    repositories()
    (tmp_path / "shop").rename(tmp_path / "moved")
    builder.shell("ls -l")
    builder.save()
    assert list(repositories().values()) == [SHOP]


def test_a_teams_bundles_fold_together_and_the_filter_takes_any_spelling(session, cli, tmp_path):
    for name in ("kim", "lee"):
        path = session(clone(tmp_path / name / "shop")).path
        cli("ingest", path, "--store", tmp_path / f"{name}-store")
        cli(
            "export", tmp_path / f"{name}-bundle", "--label", name, "--store", tmp_path / f"{name}-store", "--no-ingest"
        )
    cli("import", tmp_path / "kim-bundle", tmp_path / "lee-bundle")
    cli("ingest", session("/work/workshop").path)
    assert {row["key"]: row["sessions"] for row in cli.json("cost", "--by", "repository")["rows"]} == {
        SHOP: 2,
        "/work/workshop": 1,
    }
    for spelling in ("shop", "acme/shop", "git@github.com:acme/shop.git", tmp_path / "kim" / "shop"):
        assert len(cli.json("sessions", "--repository", spelling)) == 2
    assert "acme" not in cli("report", "--anonymize", "--json").stdout


def test_two_projects_never_share_a_displayed_name(session, cli):
    session("/work/shop/cli")
    session("/work/billing/cli")
    assert all(name in cli("sessions").stdout for name in ("shop/cli", "billing/cli"))


def test_a_session_that_is_asked_for_by_id_has_the_repository_that_the_store_gives_it(session, cli):
    borrower = session("/work/shop")
    session("/work/shop", remote="https://github.com/acme/shop")
    cli("ingest")
    assert cli.json("show", borrower.session_id)["session"]["repository"] == SHOP
