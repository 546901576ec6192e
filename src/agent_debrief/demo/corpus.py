"""A seeded corpus of made-up sessions: twelve weeks of a small team's work.

In it, a runtime upgrade went badly, most projects have friction of their own, and one piece of friction was resolved.
"""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from typing import NamedTuple

from agent_debrief.demo.builder import Builder
from agent_debrief.demo.claude_code import ClaudeCodeBuilder
from agent_debrief.demo.codex import CodexBuilder

DAYS = 84
RESOLVED_DAYS_AGO = 24
_UPGRADE_DAYS_AGO = 7
_GROWTH = 1.3  # The team uses its agents more each week.


class _Project(NamedTuple):
    name: str
    source: str
    test: str
    command: str
    green: str
    red: str
    chore: str


_PROJECTS = [
    _Project(
        "storefront", "src/{}.ts", "src/{}.test.ts", "pnpm test {} 2>&1 | tail -30",
        "Tests:       48 passed, 48 total", "Tests:       2 failed, 46 passed, 48 total", "pnpm build",
    ),
    _Project(
        "billing-api", "billing/{}.py", "tests/test_{}.py", "uv run pytest tests/test_{}.py -q",
        "31 passed in 1.84s", "1 failed, 30 passed in 1.91s", "uv run alembic upgrade head",
    ),
    _Project(
        "sync-engine", "internal/{}.go", "internal/{}_test.go", "go test ./internal/{}/...",
        "ok  \tsync/internal\t0.41s", "--- FAIL: TestMerge (0.01s)\nFAIL\tsync/internal\t0.39s",
        "docker compose up -d --wait",
    ),
    _Project(
        "log-parser", "src/{}.rs", "tests/{}.rs", "cargo test {} 2>&1 | tail -20",
        "test result: ok. 22 passed; 0 failed", "test result: FAILED. 21 passed; 1 failed", "cargo build --release",
    ),
]  # fmt: skip
PROJECT_NAMES = [project.name for project in _PROJECTS]
_TOPICS = [
    "cart",
    "invoice",
    "refund",
    "search",
    "login",
    "export",
    "retry",
    "cache",
    "webhook",
    "quota",
    "audit",
    "tax",
]
_WORDS = [
    *_TOPICS,
    "return",
    "value",
    "if",
    "for",
    "total",
    "items",
    "error",
    "=",
    "(",
    ")",
    '"id"',
    "result",
    "config",
]


class _Friction(NamedTuple):
    project: str
    command: str
    output: str
    exit_code: int
    share: float  # Of the project's sessions.
    began_days_ago: float = DAYS + 1
    resolved_days_ago: float = 0  # The first session after that adds `cure` to the instructions.
    cure: str = ""
    then: str = ""  # The command that works.


_FRICTION = [
    _Friction(
        "billing-api", "python manage.py migrate", "zsh: command not found: python", 127, 0.55,
        resolved_days_ago=RESOLVED_DAYS_AGO, cure="There is no `python` here: use `uv run python`.",
        then="uv run python manage.py migrate",
    ),
    _Friction(
        "storefront", "pnpm eslint src 2>&1 | tail -20",
        "src/cart.ts\n  12:7  error  Unexpected any. Specify a different type  @typescript-eslint/no-explicit-any\n\n"
        "✖ 1 problem (1 error, 0 warnings)", 0, 0.3,
    ),
    _Friction(
        "storefront", "pnpm run typecheck", "ERR_PNPM_NO_SCRIPT  Missing script: typecheck", 1, 0.6,
        then="pnpm run type-check",
    ),
    _Friction(
        "sync-engine", "git push", "fatal: The current branch fix has no upstream branch.", 128, 0.3,
        then="git push --set-upstream origin fix",
    ),
    _Friction(
        "billing-api", "uv run seed.py", "ModuleNotFoundError: No module named 'faker'", 1, 0.4, began_days_ago=6
    ),
]  # fmt: skip


def write_corpus(
    folder: Path,
    sessions: int = 240,
    *,
    seed: int = 7,
    end: datetime | None = None,
    tasks: int = 2,
    bulk: int = 0,
    codex: float = 0.25,
    projects: str = "/work",
    claude: type[ClaudeCodeBuilder] = ClaudeCodeBuilder,
) -> None:
    """A session has up to `tasks` tasks, and reads files of about `bulk` lines. `codex` is that runtime's share."""
    end = end or datetime.now(UTC)
    cured: set[_Friction] = set()
    for index in reversed(range(sessions)):  # The oldest first.
        random = Random(f"{seed}/{index}")
        days_ago = 0.2 + DAYS * ((index + random.random()) / sessions) ** _GROWTH
        project = random.choices(_PROJECTS, [4, 4, 2, 1])[0]
        start, cwd, name = end - timedelta(days=days_ago), f"{projects}/{project.name}", f"{seed}/{index}"
        upgraded = days_ago < _UPGRADE_DAYS_AGO
        agent: Builder
        if random.random() < codex:
            version = "0.177.3" if upgraded else "0.130.0"
            agent = CodexBuilder(folder / "codex", name, start=start, cwd=cwd, version=version, paginated=upgraded)
            trouble = 0.1
        else:
            model = random.choice(["claude-sonnet-4-6", "claude-sonnet-4-6", "claude-opus-4-8"])
            version = "2.1.358" if upgraded else "2.1.300"
            agent = claude(folder / "claude", name, start=start, cwd=cwd, model=model, version=version)
            trouble = 0.7 if upgraded else 0.1
        story, luck = _Story(agent, project, random, bulk), Random(f"{name}/friction")
        for friction in (each for each in _FRICTION if each.project == project.name):
            if friction.resolved_days_ago <= days_ago < friction.began_days_ago and luck.random() < friction.share:
                story.frictions.append(friction)
            elif days_ago < friction.resolved_days_ago and friction not in cured:
                cured.add(friction)
                story.cures.append(friction.cure)
            elif days_ago < friction.resolved_days_ago and luck.random() < friction.share:
                story.frictions.append(friction._replace(command=""))
        story.session(random.randint(1, tasks), trouble)


class _Story:
    def __init__(self, agent: Builder, project: _Project, random: Random, bulk: int) -> None:
        self.agent, self.project, self.random, self.bulk = agent, project, random, bulk
        self.frictions: list[_Friction] = []
        self.cures: list[str] = []
        self.topic = random.choice(_TOPICS)
        self.lines = [" ".join(random.choices(_WORDS, k=random.randint(3, 9))) for _ in range(60)]

    def session(self, tasks: int, trouble: float) -> None:
        random = self.random
        for task in range(tasks):
            self.topic = random.choice(_TOPICS) + (f"_{task}" if task > 1 else "")
            self.agent.prompt(f"Please fix the {self.topic} handling.")
            self.explore()
            self.meet_friction()
            if random.random() < 0.12:
                self.delegate(task)
            self.work()
            if task == tasks - 1 and random.random() < trouble:
                random.choices([self.get_stuck, self.give_up, self.flail, self.hit_a_hook], [5, 4, 1, 1])[0]()
            elif random.random() < 0.1:
                self.edit()
            elif random.random() < 0.6:
                self.agent.shell(
                    f"git add -A && git commit -m \"$(cat <<'EOF'\n{self.text(3)}\nEOF\n)\"", "3 files changed"
                )
            self.agent.reply()
            self.agent.wait(minutes=random.uniform(1, 12))
        self.agent.save()

    def text(self, lines: int) -> str:
        return "\n".join(self.random.choices(self.lines, k=lines))

    def think(self) -> None:
        tokens, random = self.agent.tokens, self.random
        tokens["cache_read"] = (tokens["cache_read"] + tokens["cache_write"]) % 170_000
        tokens["cache_write"], tokens["output"] = random.randint(300, 4000), random.randint(80, 1400)
        self.agent.wait(seconds=random.uniform(3, 40))

    def explore(self) -> None:
        for _ in range(self.random.randint(2, 6)):
            self.think()
            topic = self.random.choice(_TOPICS)
            if self.random.random() < 0.55:
                self.agent.read(self.project.source.format(topic), self.text(self.random.randint(0, 2 * self.bulk)))
            else:
                missing = self.random.random() < 0.08
                command = f'grep -rn "{topic}_{self.random.randint(1, 9999)}" . --include="*.*" | head -20'
                self.agent.shell(command, self.text(self.bulk // 7), 2 * missing)

    def meet_friction(self) -> None:
        while self.frictions:
            friction = self.frictions.pop()
            if friction.command:
                self.agent.shell(friction.command, friction.output, friction.exit_code)
            if friction.then:
                self.agent.shell(friction.then)
        while self.cures:
            self.agent.edit("AGENTS.md", "", self.cures.pop())

    def edit(self, template: str | None = None, *, fails: bool = False) -> None:
        self.think()
        old, new = self.text(self.random.randint(1, 8)), self.text(self.random.randint(2, 24))
        self.agent.edit((template or self.project.source).format(self.topic), old, new, fails=fails)

    def run_tests(self, *, green: bool) -> None:
        self.think()
        command, output = self.project.command.format(self.topic), self.project.green if green else self.project.red
        self.agent.shell(command, f"{self.text(self.bulk // 7)}\n{output}", int(not green and "|" not in command))

    def work(self) -> None:
        random = self.random
        if random.random() < 0.3:
            self.agent.create(self.project.test.format(self.topic), self.text(random.randint(15, 90)))
        for _ in range(random.choice([0, 1, 1, 2])):
            self.edit(fails=random.random() < 0.06)
            self.edit()
            self.run_tests(green=False)
        self.edit(self.project.test if random.random() < 0.08 else None)
        if random.random() < 0.92:
            self.run_tests(green=True)

    def delegate(self, task: int) -> None:
        child = self.agent.subagent(f"explorer-{task}")
        child.prompt(f"Find where {self.topic} is handled.")
        _Story(child, self.project, self.random, self.bulk).explore()
        child.reply()
        child.save()
        self.agent.now = child.now

    def get_stuck(self) -> None:
        on_tests = self.random.random() < 0.5
        self.edit()
        for _ in range(self.random.randint(3, 7)):
            if on_tests:
                self.run_tests(green=False)
            else:
                self.think()
                self.agent.shell(self.project.chore, "error: connection refused", 1)

    def give_up(self) -> None:
        self.edit()
        self.run_tests(green=False)

    def flail(self) -> None:
        for _ in range(self.random.randint(9, 14)):
            self.edit(fails=True)

    def hit_a_hook(self) -> None:
        self.agent.refused("git push --force origin main")
