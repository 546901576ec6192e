"""A host or a service could not be reached."""

from agent_debrief.pipeline.causes import Advice, Cause, ErrorPattern

_DATABASE_PORT = r"(?:5432|3306|6379|27017)\b"

_PATTERNS = (
    ErrorPattern(
        "no_docker_daemon",
        470,
        {r"(?:\w+: )?(?:Cannot|failed to) connect to the Docker": "Cannot connect to the Docker daemon at unix:///a"},
        subject="docker",
        stops_tests=True,
        title="Docker is not running",
    ),
    ErrorPattern(
        "no_registry",
        480,
        {
            r"(?:go:|\S+\.go:\d+:\d+:) .{0,600}dial tcp: lookup <name>": (
                'go: a.io/b: Get "https://a.io": dial tcp: lookup «proxy.example.com»: no such host'
            ),
            r"npm (?:error|ERR!) .{0,300}getaddrinfo \w+ <name>": "npm error getaddrinfo ENOTFOUND «npm.a.io»",
            r"(?:error:|×) Failed to (?:fetch|download):? <q>https?://<name>": (
                "error: Failed to fetch: `https://«example.com»/simple/flask/`"
            ),
        },
        has_fixed_shape=True,
        about="host",
        stops_tests=True,
        title="Packages cannot be fetched from `{}`",
    ),
    ErrorPattern(
        "no_host",
        490,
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
        500,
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
    ),
    ErrorPattern(
        "no_server",
        510,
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
    ),
    ErrorPattern(
        "bad_certificate",
        530,
        {
            r".*certificate (?:verify failed|problem|signed by unknown)": "curl: (60) SSL certificate problem: expired",
            r".*self.signed certificate": "Error: self-signed certificate in certificate chain",
        },
        about="host",
        title="The certificate of `{}` is not trusted",
    ),
    ErrorPattern(
        "request_failed",
        540,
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

CAUSE = Cause(_PATTERNS, advice=Advice("`{}` cannot be reached"))
