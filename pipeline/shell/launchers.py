"""Peels launchers and wrappers off a command, leaving the program that does the work."""

import re
from typing import NamedTuple

from agent_debrief.pipeline.shell.syntax import MAX_STEPS, SimpleCommand, parse, pipeline_end


class Launcher(NamedTuple):
    valued_flags: str = ""  # Flags that take the next word as their value.
    operands: int = 0  # Words of its own before the command, such as a duration or a container.
    takes_dashes: bool = False  # Any number of its own words may come before a `--`.


_UV = Launcher(
    "--with --with-editable --with-requirements --python -p --project --directory --package --extra --group "
    "--env-file --from --index"
)
_DOCKER = Launcher(
    "-e --env --env-file -w --workdir -u --user -v --volume --name --network -p --platform --entrypoint --mount", 1
)
_NPX = Launcher("-p --package -w --workspace --prefix")
_CONDA = Launcher("-n --name -p --prefix")
_PLAIN = (
    "command, builtin, exec, nohup, setsid, unbuffer, caffeinate, stdbuf, cross-env, chronic, rtk, poetry run, "
    "pipenv run, pipx run, rye run, bundle exec, bun x, asdf exec, devbox run, nyc, c8, xcrun, rtk test, rtk proxy, "
    "rtk err, rtk summary, rbenv exec, pyenv exec, fnm exec, corepack, fvm, spring, winpty, doas, arch, ddev exec, "
    "sail, toolbox run, dotnet tool run, firebase emulators:exec"
)
_BEFORE_DASHES = (
    "mise exec, mise x, op run, doppler run, infisical run, dotenvx run, railway run, aws-vault exec, chamber exec, "
    "opam exec, stack exec, kubectl exec, oc exec, distrobox enter, flox activate, guix shell"
)
LAUNCHERS = {
    **dict.fromkeys(_PLAIN.split(", "), Launcher()),
    **dict.fromkeys(_BEFORE_DASHES.split(", "), Launcher(takes_dashes=True)),
    **dict.fromkeys(["direnv exec", "rustup run", "nvm exec", "gosu", "taskset"], Launcher("", 1)),
    **dict.fromkeys(["uv run", "uvx", "uv tool run"], _UV),
    **dict.fromkeys(["npx", "pnpx", "bunx", "npm exec", "pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx"], _NPX),
    **dict.fromkeys(["conda run", "mamba run", "micromamba run"], _CONDA),
    **dict.fromkeys(["timeout", "gtimeout"], Launcher("-s --signal -k --kill-after", 1)),
    **{
        f"{tool} {verb}": _DOCKER
        for tool in ("docker", "podman", "docker compose", "docker-compose")
        for verb in ("run", "exec")
    },
    "env": Launcher("-u --unset -C --chdir"),
    "time": Launcher("-f -o"),
    "sudo": Launcher("-u -g -C"),
    "nice": Launcher("-n"),
    "xargs": Launcher("-n -P -I -L -d"),
    "xvfb-run": Launcher("-s -n -e"),
    "dotenv": Launcher("-e -f -v"),
    "wsl": Launcher("-d --distribution -u --user --cd --shell-type"),
    "flock": Launcher("-w --timeout -E", 1),
    "ionice": Launcher("-c -n"),
    "volta run": Launcher("--node --npm --pnpm --yarn"),
    "devcontainer exec": Launcher("--workspace-folder --config --container-id"),
    "coverage run": Launcher("--source --include --omit --rcfile --data-file"),
}
# Programs whose command follows a flag, either as one script or as the remaining words.
_COMMAND_FLAGS = {
    **dict.fromkeys(["nix", "nix-shell"], ("-c", "--command", "--run")),
    **dict.fromkeys(["su", "vagrant"], ("-c", "--command")),
    "script": ("-c", "-qc", "-qec", "-qfc", "--command"),
}
_FIRST_WORDS = {name.split()[0] for name in LAUNCHERS}
_SHELLS = {"sh", "bash", "zsh", "dash", "fish", "pwsh", "powershell", "cmd"}
_JOIN_WORDS = {"pwsh", "powershell", "cmd"}  # Their script needs no quotes.
_INTERPRETERS = {"node", "php", "sh", "bash", "zsh"}
_MAY_WRAP = {*_FIRST_WORDS, *_SHELLS, *_INTERPRETERS, *_COMMAND_FLAGS, "python", "pypy", "py", "ssh"}
_SCRIPT_FLAG = re.compile(r"-[a-z]*c|-command|/c", re.IGNORECASE)
_PYTHON = re.compile(r"(?:python|pypy)[\d.]*|py")
_PROJECT_TOOL = re.compile(
    r"(?:manage|setup)\.py|artisan|phpunit|pest|(?:jest|mocha|vitest)(?:\.m?js)?|gradlew|mvnw|run[-_]?tests\.\w+|tests?\.sh"
)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")
_QUOTED_COMMAND = re.compile(r"[a-z][\w.-]* ")
_MAX_DEPTH = 4


def steps_of(command: str, depth: int = 0) -> list[SimpleCommand]:
    """Returns a line's steps, each starting with its program's bare name. A `bash -c` script gives its own steps."""
    steps = []
    parsed = parse(command)
    for index, step in enumerate(parsed):
        script = None
        if step.words and (step.words[0] in _MAY_WRAP or not step.words[0].isalpha()):
            words, step.words = step.words, peel(step.words)
            if depth < _MAX_DEPTH:
                # A launcher may be given its command as one word, as in `rtk test "pytest -q"`.
                is_quoted = len(step.words) == 1 < len(words) and _QUOTED_COMMAND.match(words[-1])
                script = words[-1] if is_quoted else inline_script(step.words)
        if script and (inner := steps_of(script, depth + 1)):
            inner[-1].outputs += step.outputs
            inner[-1].then = step.then if inner[-1].then == ";" else inner[-1].then
            for each in inner:
                each.repeats |= step.repeats
                each.group_filters += (*step.group_filters, *piped_into(parsed, index))
            steps += inner
        else:
            steps.append(step)
    return steps if len(steps) <= MAX_STEPS else [*steps[: MAX_STEPS - 1], SimpleCommand([], [], "?")]


def git_arguments(words: list[str]) -> list[str]:
    """Returns git's subcommand and the words after it."""
    return words[after_flags(words, 1, "-C -c --git-dir --work-tree") :]


def piped_into(steps: list[SimpleCommand], index: int) -> list[SimpleCommand]:
    """Returns the steps that follow the one at `index` in its pipeline."""
    return steps[index + 1 : pipeline_end(steps, index) + 1]


def inline_script(words: list[str]) -> str | None:
    """Returns the script of `bash -c SCRIPT`, `ssh HOST SCRIPT` and their like."""
    if words[:1] == ["ssh"]:
        return " ".join(words[after_flags(words, 1, "-i -p -o -l -F -J -L -R -D") + 1 :])
    if words and bare_name(words[0]) in _SHELLS:
        for index, flag in enumerate(words[1:-1], 2):
            if _SCRIPT_FLAG.fullmatch(flag):
                return " ".join(words[index:]) if bare_name(words[0]) in _JOIN_WORDS else words[index]
    return None


def bare_name(program: str) -> str:
    name = program.rpartition("/")[2].rpartition("\\")[2]
    return name[:-4] if name.endswith((".exe", ".cmd", ".bat")) else name


def peel(words: list[str]) -> list[str]:
    """Returns the words from the launched program on, with that program's bare name."""
    start = 0
    while start < len(words):
        if "=" in words[start] and _ASSIGNMENT.match(words[start]):
            start += 1
            continue
        if words[start][:1] == "$" and words[start + 1 : start + 2] == ["="]:  # An assignment in PowerShell.
            start += 2
            continue
        name = bare_name(words[start])
        inner = _launched(name, words, start) if name in _MAY_WRAP or name.startswith("py") else None
        if inner is None or inner >= len(words):
            return [name, *words[start + 1 :]]
        start = inner
    return []


def _launched(name: str, words: list[str], start: int) -> int | None:
    """Returns where the launched command begins, if the words at `start` are a launcher."""
    following = words[start + 1 : start + 3]
    if _PYTHON.fullmatch(name):
        module = after_flags(words, start + 1, "-X -W")
        return module if "-m" in words[start:module] or _is_project_tool(words, module) else None
    if name in _INTERPRETERS:
        return script if _is_project_tool(words, script := after_flags(words, start + 1, "-d")) else None
    if name in _COMMAND_FLAGS:
        return next((index + 1 for index in range(start, len(words)) if words[index] in _COMMAND_FLAGS[name]), None)
    if name == "command" and following[:1] in (["-v"], ["-V"]):
        return None
    if name in ("docker", "podman") and following[:1] == ["compose"]:
        start = after_flags(words, start + 2, "-f --file -p --profile --env-file") - 1
        following = words[start + 1 : start + 2]
    for length in (2, 1, 0):
        if len(following) >= length and (launcher := LAUNCHERS.get(" ".join([name, *following[:length]]))):
            if launcher.takes_dashes and "--" in words[start:]:
                return words.index("--", start) + 1
            return after_flags(words, start + 1 + length, launcher.valued_flags) + launcher.operands
    return None


def _is_project_tool(words: list[str], index: int) -> bool:
    """Returns whether an interpreter was given a script that stands for a program, as in `python manage.py test`."""
    return index < len(words) and bool(_PROJECT_TOOL.fullmatch(bare_name(words[index])))


def after_flags(words: list[str], index: int, valued_flags: str) -> int:
    """Returns the index of the first word, from `index` on, that is neither a flag nor a flag's value."""
    while index < len(words) and words[index].startswith("-"):
        index += 2 if words[index] in valued_flags.split() else 1
    return index
