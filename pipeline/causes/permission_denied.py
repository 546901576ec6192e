"""The system or a sandbox denied access."""

from agent_debrief.pipeline.causes import Advice, Cause, ErrorPattern

_DENIED = r"(?:operation not permitted|permission denied|read-only file system)"
_CACHE = r"(?:[/\\]\.?caches?\b|go-build|[/\\]pkg[/\\]mod\b|[/\\]\.(?:npm|cargo|gradle|m2|nuget|hex)[/\\]|ModuleCache)"

_PATTERNS = (
    ErrorPattern(
        "outside_roots",
        130,
        {r".* outside (?:the )?allowed (?:roots|directories)": "Access denied: /tmp/a is outside allowed directories"},
        about="tool",
        title="`{}` is given files outside the folders that it may use",
        line="Keep the files that you give to `{}` inside the project.",
        is_personal=True,
    ),
    ErrorPattern(
        "listen_denied",
        160,
        {
            r".*\bbind: operation not permitted": "panic: listen tcp 127.0.0.1:0: bind: operation not permitted",
            r".*\blisten EPERM": "Error: listen EPERM: operation not permitted 127.0.0.1",
            r".*\.bind\(.*\n(?:.*\n){0,2}?\W*PermissionError": "  sock.bind(address)\nPermissionError: [Errno 1]",
            r".*attempting to bind on address .{0,60}not permitted": (
                "error while attempting to bind on address ('127.0.0.1', 80): operation not permitted"
            ),
            r".*SocketException.{0,8}: Operation not permitted": "java.net.SocketException: Operation not permitted",
            r".*not permitted - bind\(2\)": "Errno::EPERM: Operation not permitted - bind(2)",
            r".*\b(?:bind|listen).{0,80}kind: PermissionDenied": "cannot bind: Os { code: 1, kind: PermissionDenied }",
            r".*\blisten.{0,80}:eperm": "** (Mix) failed to listen on a port: :eperm",
        },
        subject="listen",
        stops_tests=True,
        title="The sandbox does not let tests listen on a port",
    ),
    ErrorPattern(
        "cache_denied",
        170,
        {
            rf".*{_CACHE}.{{0,200}} operation not permitted": (
                "open /home/a/.cache/go-build/1f/a-d: operation not permitted"
            ),
            rf".*{_CACHE}.{{0,200}} permission denied": "error: failed to open `/home/a/.cache/uv`: Permission denied",
            rf".*{_CACHE}.{{0,200}} read-only file system": "mkdir /home/a/.cache/pip: read-only file system",
            rf".*not permitted[,:] .{{0,200}}{_CACHE}": "EPERM: operation not permitted, open '/home/a/.npm/tmp'",
            rf".*permission denied[,:] .{{0,200}}{_CACHE}": "[Errno 13] Permission denied: '/home/a/.cache/pip'",
        },
        subject="cache",
        stops_tests=True,
        title="Tools may not write to their cache folder",
        cured_by=("wrap",),
    ),
    ErrorPattern(
        "git_folder_denied",
        180,
        {
            rf".*Unable to create .{{0,300}}\.lock<q>: {_DENIED}": (
                "fatal: Unable to create '/app/.git/index.lock': Operation not permitted"
            ),
            rf"(?:fatal|error): .{{0,300}}\.git[/\\].{{0,200}}: {_DENIED}": (
                "error: cannot open .git/FETCH_HEAD: Read-only file system"
            ),
        },
        subject=".git",
        title="Git may not write to `.git`",
    ),
    ErrorPattern(
        "docker_denied",
        190,
        {r"(?:\w+:? )?permission denied while trying to connect": "permission denied while trying to connect to it"},
        subject="docker",
        stops_tests=True,
        title="The agent may not reach Docker",
    ),
    ErrorPattern(
        "system_python",
        350,
        {r"error: externally-managed-environment": "error: externally-managed-environment"},
        subject="pip",
        title="The agent tries to install packages into the system's Python",
        line="Install Python packages only into a virtual environment.",
        is_personal=True,
        cured_by=("wrap", "swap"),
    ),
    ErrorPattern(
        "needs_password",
        460,
        {r"sudo: a (?:password|terminal) is required": "sudo: a password is required"},
        subject="sudo",
        title="The agent tries `sudo`, which needs a password",
        line="You cannot use `sudo`; give me the command to run.",
        is_personal=True,
    ),
    ErrorPattern(
        "not_executable",
        830,
        {
            r"(?:zsh|\(eval\)):(?:\d+:)? permission denied: <path>": "zsh:1: permission denied: ./«build.sh»",
            r"\S*sh: (?:line \d+: |\d+: )?\./<path>: Permission denied": "bash: ./«gradlew»: Permission denied",
        },
        about="file",
        stops_tests=True,
        title="`{}` cannot be run",
        cured_by=("wrap", "swap"),
    ),
    ErrorPattern(
        "denied",
        840,
        {
            r"<who>(?:[a-z ]{1,30} )?<q><path><q>: Permission denied": "mkdir: /opt/«shop»: Permission denied",
            r"<who>operation not permitted: <path>": "zsh:1: operation not permitted: «ps»",
            r"<who>(?:[a-z ]{1,30} )?<q><path><q>: Operation not permitted": "sh: /bin/«ps»: Operation not permitted",
            r".*permission denied(?:(?:, \w+|:) '<path>')?": "EACCES: permission denied, open '/etc/«hosts»'",
            r".*operation not permitted(?:(?:, \w+|:) '<path>')?": "EPERM: operation not permitted, mkdir '/«out»'",
            r".*Read-only file system": "touch: Read-only file system",
            r".*Access (?:to the path .{0,200})?is denied": "Access is denied.",
            r".*running scripts is disabled": "a.ps1 cannot be loaded because running scripts is disabled",
            r".*Sandbox\(Denied": 'failed: "Sandbox(Denied { })"',
        },
        about="file",
    ),
)

CAUSE = Cause(_PATTERNS, advice=Advice("Access to `{}` is denied"))
