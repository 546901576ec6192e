"""A compiler, a type checker or a bundler found fault with the code, outside a test run."""

from agent_debrief.pipeline.causes import Cause, ErrorPattern

_PATTERNS = (
    ErrorPattern(
        "compiler",
        690,
        {
            r"(?:\S+ (?:- )?)?error TS(?!5058)\d+": "src/a.ts(3,1): error TS2304: Cannot find name 'b'.",
            r"(?:vet: )?\S+\.go:\d+:\d+: ": "./cart.go:9:2: undefined: tax",
            r"FAIL\s\S+ \[(?:build|setup) failed": "FAIL\ta.io/shop [build failed]",
            r"error: could not compile": "error: could not compile `shop` due to 1 previous error",
            r"\S+:\d+(?::\d+)?(?::| -) (?:fatal )?error\b": "tax.py:3: error: Incompatible types  [assignment]",
            r"error\[[\w-]+\]": "error[E0425]: cannot find value `a`",
            r"Found [1-9]\d* errors? in ": "Found 2 errors in 1 file (checked 9 source files)",
            r"[1-9]\d* errors?, \d+ warnings?, \d+ informations": "2 errors, 0 warnings, 0 informations",
            r".{0,300}: error (?:CS|FS|MSB|C|LNK)\d+": "A.cs(3,1): error CS0103: The name does not exist",
            r"\[ERROR\] (?:COMPILATION ERROR|\S+\.java:\[)": "[ERROR] COMPILATION ERROR :",
            r"e: \S+\.kt": "e: file:///app/A.kt:3:1 Unresolved reference",
            r"(?:== )?Compilation (?:error|failed)": "== Compilation error in file lib/a.ex ==",
            r"\*\* \(CompileError\)": "** (CompileError) lib/a.ex:3: undefined function a/0",
            r"Total errors: [1-9]": "Total errors: 2, Skipped: 0",
            r"(?:PHP )?Parse error: +syntax": "PHP Parse error:  syntax error in a.php",
            r"\[ERROR\] Found \d+ errors?": " [ERROR] Found 2 errors",
            r"(?:\*\* |\[\w+\] )?BUILD (?:FAILED|FAILURE)": "** BUILD FAILED **",
            r"Error[^:\n]{0,30}: Cannot find module '(?:\.|/.* imported from)": "Error: Cannot find module './tax'",
            r"Failed to compile": "Failed to compile.",
            r"error during build": "error during build:",
            r"✘ \[ERROR\]": '✘ [ERROR] Expected ";"',
            r"ERROR: failed to (?:solve|build)": "ERROR: failed to solve: process did not complete",
            r"× Failed to build": "× Failed to build `shop`",
            r".*undefined reference to": "a.o: undefined reference to `tax'",
        },
    ),
)

CAUSE = Cause(_PATTERNS, is_friction=False)
