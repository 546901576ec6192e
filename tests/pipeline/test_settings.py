import pytest


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("loop_treshold = 4", "loop_treshold"),
        ("loop_threshold = true", "loop_threshold"),
        ("loop_threshold = 1", "loop_threshold"),
        ('loop_window = "soon"', "loop_window"),
        ('timezone = "Mars/Olympus"', "timezone"),
        ('roots = "/one"', "roots"),
        ("[prices.house]\ninput = 1", "prices.house"),
        ("roots = [", "end of document"),
    ],
)
def test_a_bad_settings_file_gets_an_error_that_names_the_key(cli, settings_file, text, named):
    path = settings_file(text)
    error = cli("sessions", code=2).stderr
    assert named in error
    assert str(path) in error


def test_a_named_settings_file_must_exist(cli, settings_file):
    settings_file("").unlink()
    assert "Cannot read the settings file" in cli("sessions", code=2).stderr


def test_settings_apply_and_flags_go_before_them(cli, settings_file, transcript, tmp_path):
    transcript.path = tmp_path / "farm" / "run.jsonl"
    for _ in range(2):
        transcript.shell("make", exit_code=1)
    transcript.save()
    settings_file(f'\ufeffroots = ["{tmp_path.as_posix()}/farm"]\nloop_threshold = 2\ntimezone = "Asia/Tokyo"')
    assert cli.json("loops")[0]["started_at"].endswith("+09:00")
    assert cli.json("loops", "--loop-threshold", "3") == []


def test_the_runtimes_own_variables_replace_their_default_folders(cli, transcript, corpus, tmp_path, monkeypatch):
    transcript.save()
    (tmp_path / "codex").mkdir()
    (tmp_path / "codex" / "sessions").symlink_to(corpus / "codex")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "not-installed"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    assert {session["runtime"] for session in cli.json("sessions")} == {"codex"}
