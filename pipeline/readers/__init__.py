"""One reader for each format. Readers observe what only the text can tell, and then drop the text."""

# Each runtime's package. It has a `LOCATOR`, which every run needs, and a `reader` module, which is slow to import.
_RUNTIMES = {
    "claude-code": f"{__name__}.claude_code",
    "codex": f"{__name__}.codex",
    "gemini-cli": f"{__name__}.gemini_cli",
    "opencode": f"{__name__}.opencode",
    "copilot-cli": f"{__name__}.copilot_cli",
    "pi": f"{__name__}.pi",
}
# The other packages read what a runtime printed, or what was converted from its transcript.
PACKAGES = {
    **_RUNTIMES,
    "claude-code-output": f"{__name__}.claude_code_output",
    "codex-output": f"{__name__}.codex_output",
    "atif": f"{__name__}.atif",
}
# A trajectory may name any agent. A name that is not among these may be a private one.
PUBLIC_RUNTIMES = (
    *_RUNTIMES,
    *("aider", "cline-cli", "cursor-cli", "goose", "kimi-cli", "mini-swe-agent", "openhands", "openhands-sdk"),
    *("qwen-coder", "swe-agent", "terminus-2"),
)
