"""Errors which show that the machine lacks or forbids a program, a package, a right, a login, a host or a file."""

from agent_debrief.pipeline.causes.error_pattern import ErrorPattern

_DENIED = r"(?:operation not permitted|permission denied|read-only file system)"
_DATABASE_PORT = r"(?:5432|3306|6379|27017)\b"
_CACHE = r"(?:[/\\]\.?caches?\b|go-build|[/\\]pkg[/\\]mod\b|[/\\]\.(?:npm|cargo|gradle|m2|nuget|hex)[/\\]|ModuleCache)"

SANDBOX_ERRORS = (
    ErrorPattern(
        "listen_denied",
        "permission_denied",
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
        change="Let the sandbox bind local ports: `sandbox.network.allowLocalBinding` in Claude Code's settings, or "
        "`network_access = true` under `[sandbox_workspace_write]` in Codex's, which also opens the network. Or add "
        "to AGENTS.md: `The tests open local ports; ask to run them outside the sandbox the first time.`",
    ),
    ErrorPattern(
        "cache_denied",
        "permission_denied",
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
        change="Add the cache folder that the error names to the sandbox's writable paths (`writable_roots` in Codex, "
        "`sandbox.filesystem.allowWrite` in Claude Code). Or point the tool at a writable one in the agent's "
        "environment, with a variable such as `GOCACHE`, `UV_CACHE_DIR` or `npm_config_cache`.",
    ),
    ErrorPattern(
        "git_folder_denied",
        "permission_denied",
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
        change="Allow `git add` and `git commit` outside the sandbox with a permission rule, or add to AGENTS.md: "
        "`The sandbox keeps .git read-only; ask for approval before a git command that writes.`",
    ),
    ErrorPattern(
        "docker_denied",
        "permission_denied",
        {r"(?:\w+:? )?permission denied while trying to connect": "permission denied while trying to connect to it"},
        subject="docker",
        stops_tests=True,
        title="The agent may not reach Docker",
        change="Decide whether the agent should use Docker. If so, let `docker` run outside the sandbox; if not, "
        "add to CLAUDE.md or AGENTS.md: `Docker is not available to you; skip what needs it.`",
    ),
)

MISSING_ERRORS = (
    ErrorPattern(
        "env_file_run",  # What the shell took for a program is a piece of a value, which may be a secret.
        "usage_error",
        {r"\S*\.env[\w.]*:(?: line |)\d+: .*not found": ".env: line 3: horse: command not found"},
        subject=".env",
        title="The shell cannot load `.env`",
        change="Quote the values in `.env` that hold spaces or shell characters.",
    ),
    ErrorPattern(
        "no_version",
        "command_not_found",
        {
            r"(?:mise ERROR )?No version is set for (?:command|shim:) <name>": "No version is set for command «node»",
            r"(?:pyenv|rbenv|nodenv): <name>: command not found": "pyenv: «python»: command not found",
        },
        has_fixed_shape=True,
        stops_tests=True,
        title="The version manager has no version of `{}` here",
        change="Pin a version of `{}` for this repository, in `.tool-versions` or your version manager's own file.",
    ),
    ErrorPattern(
        "no_program",
        "command_not_found",
        {
            r"<who>command not found: <path>": "zsh:1: command not found: «pnpm»",
            r"<who><path>: (?:command )?not found$": "/bin/sh: 1: «jq»: not found",
            r"make\S*: (?!\*)<name>: No such file": "make: «cargo»: No such file or directory",
            r"(?:\S*/)?(?:env|xargs|nohup): <q><name><q>: No such file": "env: ‘«node»’: No such file or directory",
            r"timeout: failed to run command <q><name>": "timeout: failed to run command ‘«bun»’: No such file",
            r"fish: Unknown command:? <q><name>": "fish: Unknown command: «rg»",
            r"(?:\S+ ?: )?(?:The term )?'<name>' is not recognized as": "'«make»' is not recognized as an internal",
            r"(?:ERR_PNPM\w+|error)\W+Command <q><name><q> not found": 'error Command "«biome»" not found.',
            r"error: Failed to spawn: <q><name>": "error: Failed to spawn: `«ruff»`",
            r"Command <q><name><q> not found": "Command '«python»' not found, did you mean:",
            r"Command not found: <name>": "Command not found: «mypy»",
            r".*exec: <q><name><q>: executable file not found": 'exec: "«gcc»": executable file not found in $PATH',
            r"Error: spawn(?:Sync)? <path> ENOENT": "Error: spawn «ffmpeg» ENOENT",
            r"xcrun: error: unable to find utility <q><name>": 'xcrun: error: unable to find utility "«simctl»"',
        },
        about="file",
        stops_tests=True,
    ),
    ErrorPattern(
        "no_browser",
        "missing_dependency",
        {
            r".*browserType\.\w+: Executable doesn't exist": "browserType.launch: Executable doesn't exist at /a",
            r".*Could not find Chrome \(": "Error: Could not find Chrome (ver. 120).",
            r".*Chromium distribution .{0,30} is not found": "Error: Chromium distribution 'chrome' is not found",
        },
        subject="browser",
        stops_tests=True,
        title="The browser that the tests or tools drive is not installed",
        change="Install it when the environment is set up, with `playwright install` or your driver's equivalent.",
    ),
    ErrorPattern(
        "no_python_module",
        "missing_dependency",
        {
            r"(?:ModuleNotFound|Import)Error: No module named <q><name>": "ImportError: No module named '«yaml»'",
            r"\S*python[\d.]*(?:\.exe)?: No module named <name>": "/usr/bin/python3: No module named «pytest»",
        },
        has_fixed_shape=True,
        stops_tests=True,
        title="Python cannot import `{}`",
        change="If the project's environment has `{}`, the agent uses another interpreter: put the command that runs "
        "the right one in CLAUDE.md or AGENTS.md. If not, add the package to the project's dependencies.",
    ),
    ErrorPattern(
        "no_node_module",
        "missing_dependency",
        {
            r"(?:\w*Error[^:\n]{0,30}: )?Cannot find (?:module|package) <q>(?![./]|[@~]/|\w:)<name>": (
                "Error: Cannot find module '«@acme/ui»/button'"
            ),
            r"Module not found: .{0,10}Can't resolve <q>(?![./]|[@~]/)<name>": "Module not found: Can't resolve '«pg»'",
            r".*Failed to resolve import <q>(?![./]|[@~]/)<name>": 'Error: Failed to resolve import "«zod»" from "a"',
        },
        has_fixed_shape=True,
        about="package",
        stops_tests=True,
    ),
    ErrorPattern(
        "no_library",
        "missing_dependency",
        {
            r"(?:\S+ )?no required module provides package <name>": (
                "a.go:4:2: no required module provides package «example.com/kit»; to add it:"
            ),
            r".*cannot find module providing package <name>": "go: cannot find module providing package «a.io/kit»",
            r".*cannot load such file -- (?![./])<name>": "in `require': cannot load such file -- «rails» (LoadError)",
            r"(?:\S+ )?Could not find gem <q><name>": "Could not find gem '«rake»' in locally installed gems.",
            r"error: no matching package named <q><name>": "error: no matching package named `«serd»` found",
            r"error: no such command: <q><name>": "error: no such command: `«nextest»`",
            r"\S+ error: no such module <q><name>": "App.swift:1:8: error: no such module '«Vapor»'",
            r".*error NU1101: Unable to find package <name>": "a.csproj : error NU1101: Unable to find package «Acme».",
            r".*Could not find artifact <name>": "[ERROR] Could not find artifact «org.acme:kit:jar:1.0» in central",
            r"> Could not find <name>\.$": "> Could not find «org.acme:kit:1.0».",
            r"ERROR: No matching distribution found for <name>": "ERROR: No matching distribution found for «torch»",
            r".*error while loading shared libraries: <name>": "a: error while loading shared libraries: «libz.so»: no",
            r"\S+ fatal error: <q><name><q>(?:: No such file| file not found)": (
                "a.c:1:10: fatal error: «zlib.h»: No such file or directory"
            ),
            r".*requires PHP extension <name>": "- Root composer.json requires PHP extension «ext-intl» * but",
        },
        has_fixed_shape=True,
        stops_tests=True,
    ),
    ErrorPattern(
        "not_installed",
        "missing_dependency",
        {
            r"(?:\S+ )?missing go\.sum entry": "a.go:3:2: missing go.sum entry for module providing package a.io/b",
            r"go: updates to go\.mod needed": "go: updates to go.mod needed; to update it:",
            r"Unchecked dependencies for environment": "Unchecked dependencies for environment test:",
            r".*Bundler::GemNotFound": "Could not find rack-3.0 in any of the sources (Bundler::GemNotFound)",
            r"Run `bundle install` to install missing": "Run `bundle install` to install missing gems.",
            r".*Failed opening required .{0,200}autoload\.php": "Error: Failed opening required 'vendor/autoload.php'",
            r".*error NETSDK1004": "a.targets(1,5): error NETSDK1004: Assets file not found.",
            r"ERR_PNPM_OUTDATED_LOCKFILE": "ERR_PNPM_OUTDATED_LOCKFILE  Cannot install",
            r"npm (?:error|ERR!) `npm ci` can only install": "npm error `npm ci` can only install packages when",
        },
        subject="dependencies",
        stops_tests=True,
        title="The project's dependencies are not installed, or are out of date",
        change="Install them in a hook that runs when a session or worktree starts, or put the install command at "
        "the top of CLAUDE.md or AGENTS.md.",
    ),
    ErrorPattern(
        "system_python",
        "permission_denied",
        {r"error: externally-managed-environment": "error: externally-managed-environment"},
        subject="pip",
        title="The agent tries to install packages into the system's Python",
        change="Add to CLAUDE.md or AGENTS.md: `Install Python packages only into the project's virtual environment.`",
    ),
)

ACCESS_ERRORS = (
    ErrorPattern(
        "signing",
        "auth",
        {
            r"error: gpg failed to sign": "error: gpg failed to sign the data",
            r"Couldn't sign message": "Couldn't sign message: agent refused operation",
            r"error: (?:1Password|Load key|Couldn't load public key).*\s+fatal: failed to write commit": (
                "error: 1Password: locked\n\nfatal: failed to write commit object"
            ),
        },
        subject="commit-signing",
        title="Commits fail because they cannot be signed",
        change="Unlock the signing key before a session and keep it unlocked for longer, or give the agent a signing "
        "key of its own that needs no prompt.",
    ),
    ErrorPattern(
        "git_login",
        "auth",
        {
            r"fatal: could not read (?:Username|Password) for": "fatal: could not read Username for 'https://a.io'",
            r"fatal: Authentication failed": "fatal: Authentication failed for 'https://a.io/shop.git'",
            r"git@\S+ Permission denied \(": "git@a.io: Permission denied (publickey).",
            r"(?:remote|ERROR): Permission to \S+ denied": "remote: Permission to acme/shop.git denied to bot.",
        },
        subject="git",
        title="Git cannot log in to the remote",
        change="Give the agent's shell credentials that need no prompt, through a credential helper or a loaded SSH "
        "key. If it should not reach the remote, say so in CLAUDE.md or AGENTS.md.",
    ),
    ErrorPattern(
        "not_logged_in",
        "auth",
        {
            r"(?:\S+ )?Permission denied \(publickey": "me@a.io: Permission denied (publickey).",
            r"Host key verification failed": "Host key verification failed.",
            r"(?:To get started|Try authenticating).{0,40}gh auth login": "Try authenticating with:  gh auth login",
            r"(?:gh: .{0,200})?HTTP 40[13]\b": "gh: Bad credentials (HTTP 401)",
            r".*missing required scopes?": "error: your token is missing required scopes [project]",
            r".*not accessible by (?:personal|integration)": "GraphQL: Resource not accessible by integration",
            r"Unable to locate credentials": "Unable to locate credentials.",
            r"An error occurred \((?:Expired|AccessDenied|Unauthorized|InvalidClientToken|UnrecognizedClient)": (
                "An error occurred (ExpiredToken) when calling the ListBuckets operation"
            ),
            r".*(?:token|session).{0,60} has expired": "Error when retrieving token from sso: Token has expired",
            r".*gcloud auth (?:application-default )?login": "  $ gcloud auth login",
            r".*run <q>az login": "ERROR: Please run 'az login' to setup account.",
            r"error: You must be logged in": "error: You must be logged in to the server (Unauthorized)",
            r"npm (?:error|ERR!) code (?:E401|E403|ENEEDAUTH)": "npm error code E401",
            r".*pull access denied": "Error response from daemon: pull access denied for shop",
            r".*authentication (?:required|failed)": 'FATAL:  password authentication failed for user "shop"',
            r".*Access denied for user": "ERROR 1045 (28000): Access denied for user 'shop'",
            r".*\b401:? Unauthorized": "error: 401 Unauthorized",
            r".*\b403:? Forbidden": "HTTP Error 403: Forbidden",
            r".*\bnot logged in": "Error: you are not logged in",
            r".*\bnot authenticated": "Error: not authenticated",
            r".*\binvalid api.key": "Error: Invalid API key",
            r"(?:Error: )?Unauthorized\b": "Error: Unauthorized",
        },
        about="program",
    ),
    ErrorPattern(
        "site_refuses",
        "auth",
        {r".*failed with status code 40[13]": "Request failed with status code 401"},
        about="host",
        title="`{}` refuses the agent's requests",
        change="Say in CLAUDE.md or AGENTS.md that `{}` cannot be fetched, and name a tool or local copy to use.",
    ),
    ErrorPattern(
        "needs_password",
        "permission_denied",
        {r"sudo: a (?:password|terminal) is required": "sudo: a password is required"},
        subject="sudo",
        title="The agent tries `sudo`, which needs a password",
        change="Add to CLAUDE.md or AGENTS.md: `You cannot use sudo; give me the command to run.`",
    ),
    ErrorPattern(
        "no_docker_daemon",
        "network",
        {r"(?:\w+: )?(?:Cannot|failed to) connect to the Docker": "Cannot connect to the Docker daemon at unix:///a"},
        subject="docker",
        stops_tests=True,
        title="Docker is not running",
        change="Start Docker before a session, or say in CLAUDE.md or AGENTS.md how to start it or do without it.",
    ),
    ErrorPattern(
        "no_registry",
        "network",
        {
            r"(?:go:|\S+\.go:\d+:\d+:) .{0,600}dial tcp: lookup <name>": (
                'go: a.io/b: Get "https://a.io": dial tcp: lookup «proxy.golang.org»: no such host'
            ),
            r"npm (?:error|ERR!) .{0,300}getaddrinfo \w+ <name>": "npm error getaddrinfo ENOTFOUND «npm.a.io»",
            r"(?:error:|×) Failed to (?:fetch|download):? <q>https?://<name>": (
                "error: Failed to fetch: `https://«pypi.org»/simple/flask/`"
            ),
        },
        has_fixed_shape=True,
        about="host",
        stops_tests=True,
        title="Packages cannot be fetched from `{}`",
        change="Install the dependencies before the session starts, or allow `{}` in the sandbox's network settings.",
    ),
    ErrorPattern(
        "no_host",
        "network",
        {
            r"(?:curl|fatal|ssh): .{0,300}Could not resolve host(?:name)?:? <name>": (
                "curl: (6) Could not resolve host: «api.acme.io»"
            ),
            r".*(?:Could not|Couldn't|unable to) resolve host(?:name| address)?:? <q>(?!name )<name>": (
                "wget: unable to resolve host address ‘«a.io»’"
            ),
            r"error connecting to <name>": "error connecting to «api.github.com»",
            r".*dial tcp: lookup <name>": "error: dial tcp: lookup «a.io» on 10.0.0.1:53: no such host",
            r".*getaddrinfo (?:ENOTFOUND|EAI_AGAIN) <name>": "Error: getaddrinfo ENOTFOUND «a.io»",
            r".*Failed to resolve '<name>' \(": "NameResolutionError: Failed to resolve '«a.io»' ([Errno -2])",
            r".*UnknownHostException: <name>": "java.net.UnknownHostException: «a.io»",
            r".*failure in name resolution": "socket.gaierror: Temporary failure in name resolution",
            r".*nodename nor servname": "socket.gaierror: nodename nor servname provided",
            r".*Name or service not known": "socket.gaierror: Name or service not known",
            r".*Network is unreachable": "OSError: Network is unreachable",
            r"ssh: connect to host <name>": "ssh: connect to host «build.acme.io» port 22: Operation timed out",
        },
        about="host",
    ),
    ErrorPattern(
        "no_database",
        "network",
        {
            r".*connection to server (?:at|on) .{0,150}failed: (?:Connection refused|No such file)": (
                'psql: error: connection to server at "localhost", port 5432 failed: Connection refused'
            ),
            r".*Can't reach database server": "Error: P1001: Can't reach database server at localhost",
            r".*Can't connect to (?:local )?MySQL": "ERROR 2002: Can't connect to local MySQL server",
            rf".*ECONNREFUSED [\w.:]{{0,20}}:{_DATABASE_PORT}": "Error: connect ECONNREFUSED 127.0.0.1:5432",
            rf".*:{_DATABASE_PORT}.{{0,20}} connection refused": "tcp connect (localhost:5432): connection refused",
        },
        subject="database",
        stops_tests=True,
        title="The database is not running when the agent needs it",
        change="Put the command that starts the database in CLAUDE.md or AGENTS.md, or run it in a hook when a "
        "session starts.",
    ),
    ErrorPattern(
        "no_server",
        "network",
        {
            r"(?:curl|fatal): .{0,300}Failed to connect to <name>": (
                "curl: (7) Failed to connect to «localhost» port 80"
            ),
            r".*ECONNREFUSED <name>": "Error: connect ECONNREFUSED «10.0.0.5»:3000",
            r".*dial tcp <name>: connect": "error: dial tcp «10.0.0.5»:80: connect: connection refused",
            r".*ERR_CONNECTION_REFUSED": "page.goto: net::ERR_CONNECTION_REFUSED",
            r".*connection refused": "ConnectionRefusedError: [Errno 111] Connection refused",
            r"The connection to the server <name> was refused": "The connection to the server «k8s»:80 was refused",
        },
        about="host",
        title="Nothing answers at `{}`",
        change="Find out which service the agent expects at `{}`, and put its port and the command that starts it in "
        "CLAUDE.md or AGENTS.md.",
    ),
    ErrorPattern(
        "port_in_use",
        "other",
        {
            r"(?:\S+ ){0,12}address already in use": "Error: listen EADDRINUSE: address already in use :::3000",
            r".*port is already allocated": "Bind for 0.0.0.0:80 failed: port is already allocated",
            r"(?:Error: )?Port \d+ is already in use": "Error: Port 5173 is already in use",
        },
        subject="port-in-use",
        stops_tests=True,
        title="Servers cannot start because their port is taken",
        change="Add to CLAUDE.md or AGENTS.md: `Check whether the server is already running before you start it, "
        "and stop the servers that you start.`",
    ),
    ErrorPattern(
        "bad_certificate",
        "network",
        {
            r".*certificate (?:verify failed|problem|signed by unknown)": "curl: (60) SSL certificate problem: expired",
            r".*self.signed certificate": "Error: self-signed certificate in certificate chain",
        },
        about="host",
        title="The certificate of `{}` is not trusted",
        change="Find out who signs the certificate of `{}`, and add that authority to the agent's trust store.",
    ),
    ErrorPattern(
        "request_failed",
        "network",
        {
            r".*failed with status code \d": "Request failed with status code 502",
            r"(?:gh: .{0,200})?HTTP (?:404|429|5\d\d)\b": "gh: Not Found (HTTP 404)",
            r"curl: \((?:22|35|52|56)\)": "curl: (52) Empty reply from server",
            r".*rate limit exceeded": "API rate limit exceeded",
            r".*connection (?:reset|closed)": "read: connection reset by peer",
            r".*\bECONNRESET": "Error: read ECONNRESET",
            r".*\bfetch failed": "TypeError: fetch failed",
            r".*unable to fetch from": "The tool is unable to fetch from a.io",
            r"fatal: (?:unable to access|could not fetch|Could not read from remote)": "fatal: unable to access 'a'",
        },
        about="host",
        is_one_off=True,
    ),
)

FILE_ERRORS = (
    ErrorPattern(
        "not_executable",
        "permission_denied",
        {
            r"(?:zsh|\(eval\)):(?:\d+:)? permission denied: <path>": "zsh:1: permission denied: ./«build.sh»",
            r"\S*sh: (?:line \d+: |\d+: )?\./<path>: Permission denied": "bash: ./«gradlew»: Permission denied",
        },
        about="file",
        stops_tests=True,
        title="`{}` cannot be run",
        change="If `{}` is a script, make it executable with `chmod +x`, and commit the new mode.",
    ),
    ErrorPattern(
        "denied",
        "permission_denied",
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
    ErrorPattern(
        "lock_gone",  # The agent looks for the lock that stopped a git command, and finds it released.
        "path_not_found",
        {r"<who>.{0,300}\.git/(?P<name>\w+\.lock)<q>: No such file": "rm: .git/«index.lock»: No such file"},
        is_one_off=True,
    ),
    ErrorPattern(
        "no_folder_to_enter",
        "path_not_found",
        {
            r"\S*cd:(?:\d+:)? no such file or directory: <path>": "(eval):cd:1: no such file or directory: «web»",
            r"(?:<who>)?cd: <path>: No such file": "bash: line 1: cd: apps/«web»: No such file or directory",
            r"<who>cd: can't cd to <path>": "sh: 1: cd: can't cd to «web»",
            r"cd: The directory <q><path><q> does not exist": "cd: The directory '«web»' does not exist",
        },
        about="file",
        stops_tests=True,
        title="`cd` does not find `{}`",
        change="Add to CLAUDE.md or AGENTS.md: `Use absolute paths with cd; the shell may already be in another "
        "folder.` If `{}` has moved, correct the instructions that name it.",
    ),
    ErrorPattern(
        "no_project_here",
        "path_not_found",
        {
            r"error: could not find <q><name><q> in": "error: could not find `«Cargo.toml»` in `/app` or any parent",
            r"go: <name> file not found in current directory": "go: «go.mod» file not found in current directory",
            r"npm (?:error|ERR!) enoent .{0,80}no such file or directory, open <q><path>": (
                "npm error enoent ENOENT: no such file or directory, open '/app/«package.json»'"
            ),
            r"ERR_PNPM_NO_\w+\W+No <name>": "ERR_PNPM_NO_PKG_MANIFEST  No «package.json» found in /app",
            r"make: .{0,40}no <name> found": "make: *** No targets specified and no «makefile» found.  Stop.",
            r"no configuration file provided": "no configuration file provided: not found",
            r"Could not locate <name>": "Could not locate «Gemfile»",
            r".*Could not find a Mix\.Project.{0,120} a <name> file": (
                "** (Mix) Could not find a Mix.Project, run this in a directory with a «mix.exs» file"
            ),
        },
        has_fixed_shape=True,
        about="file",
        stops_tests=True,
        title="Commands are run in a folder that has no `{}`",
        change="Say in CLAUDE.md or AGENTS.md which folder holds `{}`, and that its commands must be run there.",
    ),
    ErrorPattern(
        "no_config",
        "path_not_found",
        {
            r"Provided path to resolve: <path>": "Provided path to resolve: api/«jest.config.js»",
            r".*(?:config|configuration) file <q><path><q> (?:does not exist|not found|was not found)": (
                "Error: config file '«lint.toml»' does not exist"
            ),
        },
        about="file",
        stops_tests=True,
    ),
    ErrorPattern(
        "no_file",
        "path_not_found",
        {
            r"<who>no such file or directory: <path>": "zsh:1: no such file or directory: .venv/bin/«pytest»",
            r"<who>(?:[a-z' ]{1,30} )?<q>(?!ENOENT)<path><q>(?: for reading)?: No such file": (
                "ls: cannot access 'docs/«api.md»': No such file or directory"
            ),
            r"rg: <path>: IO error for operation": "rg: «lib»: IO error for operation on lib: No such file",
            r"(?:FileNotFoundError|\S+ can't open file).{0,300}No such file or directory: <q><path>": (
                "FileNotFoundError: [Errno 2] No such file or directory: 'data/«a.csv»'"
            ),
            r"\S+ can't open file <q><path>": "python3: can't open file '/app/«run.py»': [Errno 2]",
            r"(?:Error: )?ENOENT: no such file or directory, \w+ <q><path>": (
                "Error: ENOENT: no such file or directory, open '/app/«.env.local»'"
            ),
            r"Error: Cannot find module '(?=/)<path>'$": "Error: Cannot find module '/app/«a.js»'",
            r"ERROR: file or directory not found: <path>": "ERROR: file or directory not found: tests/«test_a.py»",
            r"fatal: pathspec <q><path><q> did not match": "fatal: pathspec 'src/«a.ts»' did not match any files",
            r"fatal: path <q><path><q> (?:does not exist|exists on disk)": "fatal: path '«a.go»' does not exist in 'b'",
            r"fatal: ambiguous argument '(?P<name>[\w/-]+\.\w+)'": "fatal: ambiguous argument 'a/«b.py»': unknown",
            r"\S+ ?: Cannot find path <q><path>": r"Get-Content : Cannot find path 'C:\app\«a.txt»' because",
            r"The system cannot find the (?:file|path)": "The system cannot find the path specified.",
            r"error TS5058: .{0,80}: <q><path>": "error TS5058: The path does not exist: '«tsconfig.json»'.",
            r"Could not open input file: <path>": "Could not open input file: «artisan»",
            r".* <q>(?!ENOENT|error:)<path><q>: no such file or directory": (
                "open /app/«compose.yml»: no such file or directory"
            ),
            r".*no such file or directory": "error: No such file or directory (os error 2)",
            r"Working directory .{0,300} (?:was deleted|no longer exists)": 'Working directory "/a" no longer exists',
        },
        about="file",
    ),
)
