"""Quick checks of a command or its output. Each errs toward suspicion, and a test holds it against the real rule."""

import re

# A piped test run exits 0 however it went.
_RED = (
    r"(?<![,;|] 0 )(?:fail(?!\w+: +0\b)|error(?!s: +0\b))|err[_!]|invalid|not (?:ok|found|recognized)|no module"
    r"|cannot find|no rule|updates to|\.test\]|\*\* \(|✘|\d\) |e {3}|[fe][.sxfe]* +\[ *\d+%"
    r"|cancelled +[1-9]|timed out|uncaught|abort|\[-\] |\*\*\* "
    r"|not (?:me|been met|running|exist|locate|open|find)|below|violated|n fault|fatal|bail out|\+ timeout|! _pytest"
    r"|sanitizer|vm terminated|no such file|permission denied|bad interpreter|can't open|no solution|cannot connect"
    r"|rspec '?\./|options documentation|at (?:async )?(?:read|bundle|exports\.load)"
)
_COLOUR = r"\x1b\[[0-9;?]*[ -/]*[@-~]"
_TEST_WORDS = (
    r"(?<!la)test|rspec|npm t\b|cargo (?:\+\S+ )?(?:t\b|llvm|tarp)"
    r"|(?<![a-z])(?:specs?|e2e|jest|mocha|[tn]ox|nose2|ava|tape?|cypress|ginkgo|jasmine|mvnw?|gradlew?|phpunit|pest"
    r"|pester|bats|prove|busted|behave|cucumber|karma|coveralls)\b"
)
_SUMMARY_WORDS = ("fail", "not ok", "✘", "assert", "test result", "tests:")
LOOKS = {
    *("cd", "ls", "cat", "head", "tail", "grep", "rg", "sed", "nl", "wc", "sort", "uniq", "cut", "echo", "jq", "pwd"),
    *("git diff", "git log", "git show", "git status", "git grep", "git blame", "gh pr view", "gh pr checks"),
    *("gh run view", "gh issue view", "gh pr diff", "true", "sleep", "printf", "awk", "tr", "diff"),
}


def may_be_red(command: str, output: str) -> bool:
    """Returns whether a command that exited 0 may have hidden a red test run."""
    if "$?" in command or "PIPESTATUS" in command:  # It may print the runner's exit status.
        return True
    return bool(re.search(_RED, (re.sub(_COLOUR, "", output) if "\x1b" in output else output).lower()))


def may_run_tests(command: str, output: str) -> bool:
    """Returns whether the command may name a test runner, or the output may hold a runner's summary."""
    output = output.lower()
    return any(word in output for word in _SUMMARY_WORDS) or bool(re.search(_TEST_WORDS, command.lower()))


def only_looks(command: str) -> bool:
    """Returns whether a line plainly does nothing but look, so that it is no test run and makes no loop."""
    if "$(" in command or "`" in command:
        return False
    bare = re.sub(r"""'[^']*'|"(?:[^"\\]|\\.)*"|\\.|\d?>(?:&\d| ?/dev/null)""", "_", command)
    if ">" in bare or "<" in bare or ("sed" in bare and (" -i" in bare or " --in" in bare)):
        return False
    steps = filter(None, map(str.split, re.split(r"[|&;\n]", bare)))
    return all(any(" ".join(words[:count]) in LOOKS for count in (1, 2, 3)) for words in steps)


def has_timed_out(result: str) -> bool:
    """Returns whether Claude Code says here that a command outlasted its timeout, and was left running."""
    return result.startswith("Command did not complete within")
