"""What is installed is all that is in the tree: a folder that pyproject.toml does not list drops out silently."""

import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

PROJECT = Path(__file__).parent.parent
FOLDERS = ("pipeline", "queries", "reports", "review_server", "mcp_tools")


def test_the_wheel_holds_every_file_and_runs_the_demo_outside_the_checkout(tmp_path):
    source, unpacked = tmp_path / "source", tmp_path / "unpacked"
    junk = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist", "venv", "tests", "node_modules")
    shutil.copytree(PROJECT, source, symlinks=True, ignore=junk)
    for folder in FOLDERS:  # On Windows, git checks these links out as plain files.
        (link := source / "src" / "agent_debrief" / folder).unlink()
        link.write_text(f"../../{folder}")
    files = {
        f"agent_debrief/{file.relative_to(base).as_posix()}"
        for base, folder in [(source / "src" / "agent_debrief", ""), *((source, folder) for folder in FOLDERS)]
        for file in (base / folder).rglob("*")
        if file.is_file() and file.name not in FOLDERS
    }
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)

    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == files
        wheel.extractall(unpacked)
    code = f"import agent_debrief.cli as cli; assert cli.__file__.startswith({str(unpacked)!r}); cli.main()"
    done = subprocess.run(
        [sys.executable, "-c", code, "report", "--demo"], cwd=unpacked, capture_output=True, text=True
    )
    assert (done.returncode, "Sessions to look at" in done.stdout) == (0, True), done.stderr


def test_no_pattern_has_a_possessive_group_which_python_gets_wrong_before_3_11_5():
    sources = [path for name in ("pipeline", "mcp_tools", "reports") for path in (PROJECT / name).rglob("*.py")]
    lines = [line for path in sources for line in path.read_text(encoding="utf-8").splitlines()]
    assert len(sources) > 100
    assert [line for line in lines if re.search(r"(?<!\\)\)[?*+]\+", line) and not line.startswith("#")] == []
