"""From a cure to its change, its verdict and its undoing."""

import json
import shutil
from datetime import timedelta
from itertools import count

import pytest

from agent_debrief.demo.builder import START
from agent_debrief.pipeline.changes import places
from agent_debrief.pipeline.changes.drafts import Draft, Drafts
from tests.formats import started

LINE = "Use `npm run type-check`, not `npm run typecheck`."
NEW, OLD = "2.1.358", "2.1.200"


@pytest.fixture
def shop(home, monkeypatch):
    (folder := home / "shop" / ".git").mkdir(parents=True)
    (folder.parent / "CLAUDE.md").write_text("# Shop\n")
    monkeypatch.chdir(folder.parent)
    return folder.parent


@pytest.fixture
def days(home, shop):
    """Writes a session a day: `x` fails and finds the cure, `!` only fails, `.` only works, and `l` only looks."""
    numbers = count()

    def write(story, hours=24):
        for letter in story:
            number = next(numbers)
            builder = started("claude-code", home, str(number), start=write.at, cwd=str(shop))
            write.at += timedelta(hours=hours)
            if letter in "x!":
                builder.shell("npm run typecheck", 'npm error Missing script: "typecheck"', 1)
            builder.shell("npm run type-check" if letter in "x." else "ls")
            builder.save()

    write.at = START
    return write


@pytest.fixture
def fix_id(days, cli):
    days("xxx")
    return cli.json("fixes")["fixes"][0]["id"]


def verdicts(cli, *options):
    return [each["verdict"] for each in cli.json("fixes", *options)["applied"]]


@pytest.mark.parametrize(("story", "is_cure"), [("xxx!!!", True), ("xxx!!!!", False), ("xx!", False)])
def test_a_cure_needs_three_sessions_and_half_of_those_that_met_it(days, cli, story, is_cure):
    days(story)
    found = cli.json("fixes")
    cure = {"remove": ["typecheck"], "add": ["type-check"], "sessions": 3}
    assert ([fix["cure"] for fix in found["fixes"]], len(found["observations"])) == ([cure] * is_cure, not is_cure)


def test_apply_shows_asks_and_undo_leaves_later_edits(cli, fix_id, shop, monkeypatch):
    notes = shop / "CLAUDE.md"
    assert f"+- {LINE}" in cli("apply", "--dry-run").stdout
    assert "no terminal" in cli("apply", fix_id, code=2).stderr
    assert "need an ID" in cli("apply", "--yes", code=2).stderr
    assert "No entry has the id" in cli("apply", fix_id, "nope", "--yes", code=2).stderr
    monkeypatch.setattr("agent_debrief.cli.changes.need_consent", lambda *_: None)
    cli("apply", input="n\n")
    assert notes.read_text() == "# Shop\n"

    cli("apply", input="y\n")
    assert "applied already" in cli("apply", fix_id, "--yes").stdout
    assert (notes.read_text(), cli.json("fixes")["fixes"], verdicts(cli)) == (
        f"# Shop\n\n- {LINE}\n",
        [],
        ["too_early"],
    )
    notes.write_text(f"First.\n{notes.read_text()}- Last.\n")
    cli("undo", fix_id)
    assert (notes.read_text(), len(cli.json("fixes")["fixes"])) == ("First.\n# Shop\n- Last.\n", 1)


def test_undo_refuses_an_edited_line_and_follows_a_moved_one(cli, fix_id, shop):
    cli("apply", fix_id, "--yes")
    (shop / "CLAUDE.md").write_text("- Always check with `npm run type-check`.\n")
    assert ("now reads" in cli("undo", fix_id, code=2).stderr, verdicts(cli)) == (True, ["reverted"])
    (shop / "CLAUDE.local.md").write_text(f"Mine.\n* {LINE}\n")
    assert verdicts(cli) == ["too_early"]
    cli("undo", fix_id)
    assert (shop / "CLAUDE.local.md").read_text() == "Mine.\n"


def test_an_observation_takes_the_persons_own_line(days, cli, shop):
    days("!!!")
    entry = cli.json("fixes")["observations"][0]["id"]
    assert "no known change" in cli("apply", entry, "--yes", code=2).stderr
    assert "one line" in cli("apply", entry, "--yes", "--text", "a\nb", code=2).stderr
    assert "has passed" in cli("apply", entry, "--done", "2999-01-01", code=2).stderr
    cli("apply", entry, "--yes", "--text", "Types: `make types`.")
    assert ((shop / "CLAUDE.md").read_text(), verdicts(cli)) == ("# Shop\n\n- Types: `make types`.\n", ["too_early"])


def test_a_missing_folder_is_not_made(cli, fix_id, shop, monkeypatch, home):
    monkeypatch.chdir(home)
    shutil.rmtree(shop)
    assert "is missing" in cli("apply", fix_id, "--yes", code=2).stderr
    assert (shop.exists(), verdicts(cli)) == (False, [])


def test_an_id_and_a_dismissal_survive_a_new_name_and_a_filter(cli, fix_id, shop, settings_file, days):
    days("x")
    settings_file(f'[repositories]\n"{shop}" = "acme/store"')
    assert [(fix["repository"], fix["id"]) for fix in cli.json("fixes", "--since", "2026-03-17")["fixes"]] == [
        ("acme/store", fix_id)
    ]
    cli("dismiss", fix_id)
    assert [cli.json("fixes")[key] for key in ("fixes", "applied", "dismissed")] == [[], [], [fix_id]]
    cli("undo", fix_id)
    assert len(cli.json("fixes")["fixes"]) == 1


@pytest.mark.parametrize(
    ("later", "hours", "verdict", "after"),
    [
        ("." * 12 + "x" + "." * 13, 24, "worked", (1, 26)),
        ("x" * 6, 24, "no_effect", (6, 6)),
        ("..", 24, "too_early", (0, 2)),
        ("l" * 12, 24, "too_early", (0, 0)),
        ("." * 12, 0.5, "too_early", (0, 12)),
    ],
    ids=["one relapse", "as before", "too few", "they could not meet it", "all on one day"],
)
def test_the_verdict(days, cli, later, hours, verdict, after):
    days("x" * 10)
    fix_id = cli.json("fixes")["fixes"][0]["id"]
    cli("apply", fix_id, "--done", days.at.date())
    days(later, hours)
    [applied] = cli.json("fixes", "--repository", "shop", "--since", "2026-03-24")["applied"]
    assert (applied["verdict"], applied["before"], tuple(applied["after"].values())) == (
        verdict,
        {"sessions": 10, "of": 10},
        after,
    )
    assert (f"debrief undo {fix_id}" in cli("fixes").stdout) == (verdict == "no_effect")


@pytest.mark.parametrize("is_written", [False, True])
def test_a_kill_at_the_write_loses_nothing(cli, fix_id, shop, monkeypatch, is_written):
    write = Draft.write

    def killed(draft):
        if is_written:
            write(draft)
        raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr(Draft, "write", killed)
        cli("apply", fix_id, "--yes", code=130)
    assert verdicts(cli) == ["too_early"] * is_written
    cli("apply", fix_id, "--yes")
    cli("undo", fix_id)
    assert (shop / "CLAUDE.md").read_text() == "# Shop\n"


def test_backups_and_repair_cover_the_journal(cli, fix_id, store, tmp_path):
    cli("apply", fix_id, "--yes")
    cli("backup", tmp_path / "copy")
    assert verdicts(cli, "--store", tmp_path / "copy") == ["too_early"]
    entry = store / "changes" / f"{fix_id}.json"
    entry.write_bytes(entry.read_bytes().replace(b"type-check", b"type-chuck"))
    assert "doctor --repair" in cli("fixes", code=2).stderr
    cli("doctor", code=1)
    assert cli.json("doctor", "--repair")["repair"]["damaged_files"] == [f"changes/{fix_id}.json"]
    assert verdicts(cli) == ["too_early"]


def test_no_cure_is_shared_or_kept_against_the_setting(cli, fix_id, store, settings_file):
    assert "type-check" in json.dumps(cli.json("report"))
    shared = json.dumps(cli.json("report", "--anonymize"))
    assert not any(word in shared for word in ("type-check", "shop", fix_id))
    settings_file("keep_commands = false")
    assert cli.json("fixes")["fixes"] == []
    assert not any(b"type-check" in file.read_bytes() for file in (store / "reports").rglob("report.*"))


@pytest.mark.parametrize(
    ("files", "versions", "written"),
    [
        ({}, {"claude-code": NEW}, {"CLAUDE.md": "- A.\n"}),
        ({"AGENTS.md": ""}, {"claude-code": NEW}, {"AGENTS.md": "- A.\n"}),
        ({"AGENTS.md": ""}, {"claude-code": OLD}, {"CLAUDE.md": "@AGENTS.md\n\n- A.\n"}),
        ({"AGENTS.md": "", "CLAUDE.md": "@AGENTS.md\n"}, {"claude-code": OLD, "codex": None}, {"AGENTS.md": "- A.\n"}),
        (
            {"AGENTS.md": "", "CLAUDE.md": ""},
            {"claude-code": NEW, "codex": None},
            {"AGENTS.md": "- A.\n", "CLAUDE.md": "- A.\n"},
        ),
        ({}, {"claude-code": OLD, "codex": None}, {"AGENTS.md": "- A.\n", "CLAUDE.md": "- A.\n"}),
        ({".claude/CLAUDE.md": ""}, {"claude-code": NEW}, {".claude/CLAUDE.md": "- A.\n"}),
        ({"AGENTS.md": "", "AGENTS.override.md": ""}, {"codex": None}, {"AGENTS.override.md": "- A.\n"}),
        ({"CLAUDE.md": ""}, {"codex": None}, {"AGENTS.md": "Read CLAUDE.md too.\n\n- A.\n"}),
        ({"CLAUDE.md": ""}, {"opencode": None}, {"CLAUDE.md": "- A.\n"}),
        ({"AGENTS.md": ""}, {"gemini-cli": None}, {"GEMINI.md": "- A.\n"}),
        (
            {".gemini/settings.json": '{"context": {"fileName": ["../x.md", "RULES.md"]}}'},
            {"gemini-cli": None},
            {"RULES.md": "- A.\n"},
        ),
        ({".github/copilot-instructions.md": ""}, {"copilot-cli": None}, {".github/copilot-instructions.md": "- A.\n"}),
    ],
)
def test_a_line_goes_where_each_runtime_reads_it_and_hides_no_file(tmp_path, files, versions, written):
    root = tmp_path / "project"
    root.mkdir()
    for name, text in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)
    places.edits_for(places.instruction("A.", versions, root, is_personal=False), root, drafts := Drafts())
    assert {draft.path.relative_to(root).as_posix(): draft.text for draft in drafts.changed} == written


def test_what_is_about_the_machine_goes_into_the_persons_own_file_once(cli, home, shop):
    for number in range(6):
        builder = started("codex-legacy", home, str(number), cwd=str(shop if number % 2 else home / "blog"))
        builder.shell("python a.py", "bash: python: command not found", 127)
        builder.shell("python3 a.py")
        builder.save()
    [fix] = cli.json("fixes")["fixes"]
    cli("apply", fix["id"], "--yes")
    assert ((home / ".codex" / "AGENTS.md").read_text(), cli.json("fixes")["fixes"]) == (
        "- Use `python3`, not `python`.\n",
        [],
    )
    cli("undo", fix["id"])
    assert not (home / ".codex" / "AGENTS.md").exists()


def test_a_line_that_one_client_has_is_still_offered_to_the_other(cli, home, shop):
    places = [("codex-legacy", shop)] * 3 + [("codex-legacy", home / "blog")] * 2 + [("claude-code", home / "blog")]
    for number, (form, folder) in enumerate(places):
        builder = started(form, home, str(number), cwd=str(folder))
        builder.shell("python a.py", "bash: python: command not found", 127)
        builder.shell("python3 a.py")
        builder.save()
    cli("apply", cli.json("fixes", "--project", shop)["fixes"][0]["id"], "--yes")
    cli("apply", cli.json("fixes")["fixes"][0]["id"], "--yes")
    files = home / ".codex" / "AGENTS.md", home / ".claude" / "CLAUDE.md"
    assert [each.read_text() for each in files] == ["- Use `python3`, not `python`.\n"] * 2


def test_a_line_that_codex_would_cut_off_is_refused(cli, home, shop):
    (shop / "AGENTS.md").write_text("a\n" * 17_000)
    for number in range(3):
        builder = started("codex-legacy", home, str(number), cwd=str(shop))
        builder.shell("git push", " ! [rejected]  main -> main (fetch first)", 1)
        builder.save()
    assert "shorten it first" in cli("apply", cli.json("fixes")["fixes"][0]["id"], "--yes", code=2).stderr


@pytest.mark.parametrize("purpose", ["compact", "accept_edits", "read_whole_instructions", "plugin_off", "server_off"])
def test_each_setting_goes_into_a_personal_file_and_comes_out_again(home, shop, purpose):
    (home / ".claude").mkdir()
    (home / ".claude" / "settings.json").write_text('{"enabledPlugins": {"kit@acme.io": true}}')
    before = sorted(home.rglob("*.*"))
    edits = places.edits_for(places.setting(purpose, "kit", ["claude-code", "codex"], shop), shop, drafts := Drafts())
    drafts.write()
    assert {draft.path.name for draft in drafts.changed} <= {"settings.local.json", "config.toml"}
    assert edits
    assert all(edit.is_made(Drafts()) for edit in edits)
    drafts = Drafts()
    for edit in edits:
        edit.undo(drafts)
    drafts.write()
    assert sorted(path for path in home.rglob("*.*") if path.name != ".codex") == before


@pytest.mark.parametrize(
    ("purpose", "settings", "is_proposed"),
    [
        ("compact", {"autoCompactWindow": 150_000}, False),
        ("compact", {"autoCompactWindow": 500_000}, True),
        ("accept_edits", {"permissions": {"defaultMode": "bypassPermissions"}}, False),
        ("accept_edits", {"permissions": {"defaultMode": "default"}}, True),
    ],
)
@pytest.mark.parametrize("folder", [".", "shop"])
def test_a_setting_is_not_moved_the_wrong_way(home, shop, folder, purpose, settings, is_proposed):
    (home / folder / ".claude").mkdir()
    (home / folder / ".claude" / "settings.json").write_text(json.dumps(settings))
    assert bool(places.setting(purpose, None, ["claude-code"], shop)) == is_proposed


@pytest.mark.parametrize("change", ["subfolder", "name", "remote"])
def test_the_repository_that_one_is_in_is_found_by_the_stores_name(
    cli, fix_id, shop, settings_file, monkeypatch, change
):
    if change == "subfolder":
        (shop / "lib").mkdir()
        monkeypatch.chdir(shop / "lib")
    elif change == "name":
        settings_file('[repositories]\n"~/shop" = "ours"')
    else:
        (shop / ".git" / "config").write_text('[remote "origin"]\nurl = https://example.com/new/shop\n')
    assert [fix["id"] for fix in cli.json("fixes", "--repository", ".")["fixes"]] == [fix_id]
    assert fix_id in cli("apply", "--dry-run").stdout
    (shop / "vendor" / ".git").mkdir(parents=True)
    monkeypatch.chdir(shop / "vendor")
    assert fix_id not in cli("apply", "--dry-run").stdout
