"""Every row of the table of error patterns, with its samples and its advice."""

import re
import time

import pytest

from agent_debrief.pipeline.diagnosis import matching
from agent_debrief.pipeline.diagnosis.diagnose import of_command
from agent_debrief.pipeline.diagnosis.table import ERROR_PATTERNS, advice_for
from agent_debrief.pipeline.schema import Call
from agent_debrief.pipeline.shell.classify import classify

SAMPLES = [
    pytest.param(error, pattern, sample, id=f"{error.name}-{number}")
    for error in ERROR_PATTERNS
    for number, (pattern, sample) in enumerate(error.samples.items())
]


@pytest.fixture
def all_vouched(monkeypatch):
    """The samples are about finding a name. Whether it may be stored is tested in test_privacy.py."""
    monkeypatch.setattr("agent_debrief.pipeline.diagnosis.subjects._is_vouched", lambda *_: True)


def diagnose(command, output, exit_code):
    call = Call("id", 0, "Shell", "shell", 1, None, 1, None, status="failed" if exit_code else "ok")
    return of_command(call, classify(command, ()), output, exit_code)


@pytest.mark.usefixtures("all_vouched")
@pytest.mark.parametrize(("error", "pattern", "sample"), SAMPLES)
def test_a_sample_gives_its_error_unless_it_is_only_shown(error, pattern, sample):
    output = re.sub("[«»]", "", sample)
    marked = re.search("«(.*)»", sample)
    subject = marked[1] if marked else error.subject or {"program": "job", "tool": "Shell"}.get(error.about)
    assert matching._compiled(pattern).search(matching.cleaned(output))
    assert diagnose("job", output, 1)[:3] == (error.cause, error.name, subject)
    assert (diagnose("job | tail", output, 0) is not None) >= (not pattern.startswith(".*"))
    assert diagnose("job", output, 0) is None
    if not re.match(r"(ba|z|fi)?sh:", output) or marked:  # A shell's complaint that names nothing may be this line's.
        assert diagnose("tac old.log | nl", output, 0) is None


def test_patterns_have_distinct_names_and_priorities():
    assert len({error.priority for error in ERROR_PATTERNS}) == len(ERROR_PATTERNS)
    assert len({error.name for error in ERROR_PATTERNS}) == len(ERROR_PATTERNS)


@pytest.mark.parametrize(
    ("pattern", "sample", "words"),
    [
        (r"No such (?:file|path): <name>", "No such file: name", {b"no", b"such"}),
        (r"(?:Error: )?Found \d+ errors? in", "Error: Found 1 error in", {b"found", b"in"}),
        (r"spawn(?:Sync)? fail", "spawn failed", set()),
    ],
)
def test_only_certain_words_select_a_pattern(pattern, sample, words):
    assert matching.plain_words(pattern, sample) == words


@pytest.mark.parametrize("filler", ["a: ", "a", " ", "\n", "error /.cache/ ", "1:1 error  a\n", "a.go:1:1: ("])
def test_odd_output_is_read_quickly(filler):
    words = " ".join(
        word for error in ERROR_PATTERNS for sample in error.samples.values() for word in sorted(sample.split())
    )
    diagnose("job", words, 1)
    started = time.process_time()
    diagnose("job", f"{words}\n{filler * 500_000}", 1)
    assert time.process_time() - started < 2


@pytest.mark.parametrize("error", ERROR_PATTERNS, ids=lambda error: error.name)
def test_a_row_has_whole_advice_or_a_reason_for_none(error):
    advice = advice_for(error.cause, error.name, error.subject or "thing")
    if error.is_one_off or error.cause in ("build_failed", "edit_mismatch") or error.name == "crash":
        assert advice is None
        return
    assert not advice.title.endswith(".")
    assert all(not text or text.endswith(".") for text in (advice.line, advice.by_hand))
    assert not any(text.startswith(("See ", "Find out")) for text in (advice.line, advice.by_hand))
    assert all(text.count("`") % 2 == 0 and "{}" not in text for text in advice[:3])
    if error.subject:
        assert (
            advice == advice_for(error.cause, None, error.subject) == advice_for(error.cause, error.name, "name-1f2e")
        )
    else:
        assert "`thing`" in advice.title
        assert advice_for(error.cause, error.name, None) is None


@pytest.mark.parametrize("cause", ["test_failed", "build_failed", "no_match", "edit_mismatch", "other", "unheard_of"])
def test_ordinary_work_is_no_fix(cause):
    assert advice_for(cause, None, "cart.py") is None


def test_a_well_known_lint_rule_gets_the_line_that_it_asks_for():
    assert "Never use the type any" in advice_for("lint_failed", "lint_rule", "@typescript-eslint/no-explicit-any").line
    assert not advice_for("lint_failed", "lint_rule", "house-rule").line


def test_each_refuser_has_its_own_advice():
    advice = {advice_for("refused", refuser, "curl") for refuser in ("hook", "rule", "approval", None)}
    assert len(advice) == 4
    assert all("`curl`" in each.title for each in advice)


def test_a_hook_is_said_to_break_only_if_that_is_known():
    assert advice_for("hook_failure", "Stop:broken", "notify.sh").title == "The `Stop` hook `notify.sh` keeps breaking"
    assert advice_for("hook_failure", None, None).title == "A hook keeps ending with an error status"
