"""The closed vocabulary: words that may be stored wherever they stand, since they give nothing away.

Usual weak passwords, such as `admin` and `root`, are left out on purpose.
"""

import re
from functools import lru_cache

from agent_debrief.pipeline.shell.around_runners import TASK_RUNNERS
from agent_debrief.pipeline.shell.launchers import LAUNCHERS
from agent_debrief.pipeline.shell.runners import RUNNERS


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Every operand of these is a file or a folder, or else the program says so.
FILE_PROGRAMS = _words(
    """. bat biome black cat cd chmod clang clang++ cmp cp diff du eslint file find flake8 g++ gcc gofmt gofumpt
    goimports head isort javac less ln ls markdownlint mkdir mv mypy nl prettier pushd pylint pyright rmdir rubocop
    ruff rustc rustfmt shellcheck sort source stat tac tail tee touch tree tsc wc"""
)
PROGRAMS = FILE_PROGRAMS.union(
    TASK_RUNNERS,
    *(name.split() for name in LAUNCHERS),
    *(names.split() for runner in RUNNERS.values() for names in runner.commands),
    _words(
        """[ [[ ack act actionlint ag alembic ansible apk apt apt-get astro awk aws az base64 basename bash bc brew
        buf cabal chown claude clang-format cmake cmd codex column comm convert curl cut date dbt dd delve df dig
        dirname dnf duckdb dune echo egrep esbuild eval exit expo export false fastapi fd ffmpeg ffprobe fish flask
        fly for fzf gcloud gem gh git glab golangci-lint goreleaser gpg grep gsed gunicorn gzip hadolint helm heroku
        hg hostname http hugo husky id if java jj journalctl jq jupyter kill killall kotlinc ktlint kubectl lefthook
        lsof lua magick mongosh mount mysql nc netstat next nginx ngrok nix nodemon npx nvm open openssl oxlint pandoc
        patch perl pgrep php ping pip pip3 pkg-config pkill powershell pre-commit printenv printf prisma protoc ps
        psql pulumi pwd pwsh py python python2 python3 read realpath redis-cli redis-server rg rm rollup rsync scp sed
        seq set sh sleep sqlite3 ss ssh sshpass staticcheck stylelint supabase svn swiftlint systemctl tar terraform
        test tmux tofu tr true ts-node twine ty type uname uniq unset until unzip uvicorn vault vercel vite wait watch
        webpack wget which while whoami wrangler xxd yamllint yq yum zig zip zsh"""
    ),
)
HOSTS = _words("localhost 127.0.0.1 0.0.0.0 github.com api.github.com gitlab.com bitbucket.org example.com")
# Subcommands, and the usual names of tasks, branches, folders and files.
_COMMON = PROGRAMS | _words(
    """add all am analyze android api app apply apps archive assets audit auth auto backend backup bench bin bisect
    blame bootstrap branch build cache check checkout checks cherry ci clean clear cli client clippy clone close
    commit compile components compose config configure connect copy core cover coverage crates create credo data db
    debug delete demo deploy deps describe destroy dev develop development dialyzer disable dist do doc docs doctor
    done down download drop dry dump e2e edit elif else enable error errors esac example examples fail failed fast
    fetch fi files fix fixtures fmt force format frontend full gen generate get health help import in index info
    init inspect install integration internal ios issue lib libs lint list load local localhost lock log login logout
    logs main master merge migrate migration migrations modules new nextest no none null off on origin out output pack
    package packages pick pkg plan pop post pr precommit preview prod production prune publish pull push put query
    quick rebase rebuild refresh release reload remote remove render repo report reset restart restore revert review
    rollback runs save scan schema script scripts search seed send serve server service services setup show sign
    smoke spec src staging start stash stats status stop submodule summary switch sync tag target tests text then
    tidy tmp tool tools typecheck types ui uninstall unit up update upgrade upload upstream use utils validate vendor
    venv verbose verify version vet view warning warnings web worker workers workflow workspace worktree write yes
    chromium firefox gocache gomodcache webkit
    activate dependencies editorconfig eslintrc gitignore prettierrc pyproject requirements tsconfig
    AGENTS CHANGELOG CLAUDE Cargo Dockerfile Gemfile HEAD LICENSE Makefile README makefile GET POST PUT PATCH DELETE"""
)
_EXTENSIONS = _words(
    """astro bat c cc cfg cjs conf cpp cs csproj css csv dart erb ex exe exs gradle graphql gz h heex hpp html ini ipynb
    jar js json jsonc jsonl jsx kt md mdx mjs mod mts pdf png proto ps1 pyi rb rs rst scss sln sql sqlite sum svelte
    svg tf toml ts tsx txt vue xml yaml yml"""
)
# Only the names of flags and variables may also be made of these.
_SETTINGS = (_COMMON | _EXTENSIONS) | _words(
    """abort access after allow amend architecture args as author bail band base before body cached color colors
    concurrency container context continue count cov coverprofile current cwd database depth detach dir directory
    emit empty exclude extra features filter follow from frozen global group hard header headed headless hidden host
    ignore include interactive iname jobs key last lease length level limit line lines lockfile long max maxdepth
    maxfail message method mode name names node non number offline oneline only options parallel pass password path
    pattern patterns porcelain port prefix print profile project quiet race recursive reporter request retries secret
    select short silent skip soft staged state stdin strict tags tb timeout title to token url user username with
    without cgo enabled goarch goflags goos home lang pgpassword pythonpath rust rustflags tmpdir tz"""
)
_CLUSTERS = _words(
    """al am ba czf ec eu euo fr fsSL iE it la lah lc lh lt ltr nE nr oE qq rE rf ri rl rn rni sL sS sb sf sv ti tzf
    vE vs vv vvv xq xv xvf xvs xzf"""
)
_NUMBER_OR_SYMBOL = re.compile(
    r"[-+]?\d{1,3}(?:m?[smh]|[kKMG%])?|[-+]?[A-Za-z]|-[A-Za-z]\d{1,3}|[-+\[\]{}!$=;\\]{1,2}|\$[?@#!\d]"
)
_PARTS = re.compile(r"[^-_:./*~…]+")
_SETTING_PARTS = re.compile(r"[A-Z]?[a-z\d]+|[A-Z\d]+(?![a-z])|[^-_]")


@lru_cache(maxsize=4096)
def is_known(word: str) -> bool:
    """Returns whether a word is in the vocabulary, or is put together from its words, as `src/index.ts` is."""
    if word in _COMMON or word in HOSTS or _NUMBER_OR_SYMBOL.fullmatch(word):
        return True
    if word.startswith(("-", "$")):
        return word[1:] in _CLUSTERS or is_known_setting(word.strip("${}"))
    return all(part in _COMMON or part in _EXTENSIONS for part in _PARTS.findall(word))


def is_known_setting(name: str) -> bool:
    """Returns whether the name of a flag or a variable is put together from the vocabulary's words."""
    return all(part.lower() in _SETTINGS for part in _SETTING_PARTS.findall(name))
