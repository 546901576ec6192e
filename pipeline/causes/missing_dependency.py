"""A module, a package, a library or a browser is not installed."""

from agent_debrief.pipeline.causes import Advice, Cause, ErrorPattern

_PATTERNS = (
    ErrorPattern(
        "no_browser",
        300,
        {
            r".*browserType\.\w+: Executable doesn't exist": "browserType.launch: Executable doesn't exist at /a",
            r".*Could not find Chrome \(": "Error: Could not find Chrome (ver. 120).",
            r".*Chromium distribution .{0,30} is not found": "Error: Chromium distribution 'chrome' is not found",
        },
        subject="browser",
        stops_tests=True,
        title="The browser that the tests or tools drive is not installed",
    ),
    ErrorPattern(
        "no_python_module",
        310,
        {
            r"(?:ModuleNotFound|Import)Error: No module named <q><name>": "ImportError: No module named '«yaml»'",
            r"\S*python[\d.]*(?:\.exe)?: No module named <name>": "/usr/bin/python3: No module named «pytest»",
        },
        has_fixed_shape=True,
        stops_tests=True,
        title="Python cannot import `{}`",
    ),
    ErrorPattern(
        "no_node_module",
        320,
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
        330,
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
        340,
        {
            r"(?:\S+ )?missing go\.sum entry": "a.go:3:2: missing go.sum entry for module providing package a.io/b",
            r"go: updates to go\.mod needed": "go: updates to go.mod needed; to update it:",
            r"Unchecked dependencies for environment": "Unchecked dependencies for environment test:",
            r".*Bundler::GemNotFound": "Could not find rack-3.0 in any of the sources (Bundler::GemNotFound)",
            r"Run `bundle install` to install missing": "Run `bundle install` to install missing gems.",
            r".*Failed opening required .{0,200}autoload\.php": "Error: Failed opening required 'vendor/autoload.php'",
            r".*@prisma/client did not initialize yet": "Error: @prisma/client did not initialize yet.",
            r".*error NETSDK1004": "a.targets(1,5): error NETSDK1004: Assets file not found.",
            r"ERR_PNPM_OUTDATED_LOCKFILE": "ERR_PNPM_OUTDATED_LOCKFILE  Cannot install",
            r"npm (?:error|ERR!) `npm ci` can only install": "npm error `npm ci` can only install packages when",
        },
        subject="dependencies",
        stops_tests=True,
        title="The project's dependencies are not installed, or are out of date",
    ),
)

CAUSE = Cause(_PATTERNS, advice=Advice("`{}` cannot be loaded"), cured_by=("swap", "wrap", "prepare", "activate"))
