"""The list of commands, and the help that shows it. This imports nothing, so `debrief --help` is instant."""

# By purpose, each command's name, its module and function, and its line in the help.
_GROUPS = {
    "Find what to change": {
        "fixes": ("fixes:fixes", "List the changes to make, and whether earlier ones helped."),
        "apply": ("changes:apply", "Make a fix's change, after showing it."),
        "undo": ("changes:undo", "Take one change back."),
        "dismiss": ("changes:dismiss", "Hide an entry of the list."),
        "report": ("report:report", "Print a summary, and write the dated report."),
        "cost": ("listings:cost", "Break down spend by repository, branch, model and more."),
        "compare": ("compare:compare", "See whether a change, a model or an upgrade helped."),
    },
    "Look at the evidence": {
        "serve": ("serve:serve", "Browse fixes, sessions and reviews on local pages."),
        "sessions": ("listings:sessions", "List sessions by date, cost or severity."),
        "show": ("show:show", "Tell a session's story, with the calls behind each finding."),
        "analyze": ("analyze:analyze", "Measure given sessions; gate a CI job on them."),
        "loops": ("listings:loops", "List the actions that agents repeated."),
        "sql": ("sql:sql", "Run a read-only query over the views."),
        "reviews": ("reviews:reviews", "Keep people's ratings beside the measurements."),
    },
    "Connect the agent": {
        "setup": ("setup:setup", "Connect Claude Code and Codex, so that no session is lost."),
        "hook": ("hook:hook", "Install the hook that warns an agent when it is stuck."),
        "mcp": ("mcp:mcp", "Serve the MCP tools on stdio."),
    },
    "Look after the store": {
        "ingest": ("ingest:ingest", "Read what is new; most commands do that themselves."),
        "doctor": ("doctor:doctor", "Check the setup and the store; repair the store."),
        "backup": ("backup:backup", "Copy the store to a folder that opens as a store."),
        "export": ("bundles:export", "Write the store's rows as a bundle, for a team's store."),
        "import": ("bundles:import_", "Merge bundles into the store."),
        "forget": ("forget:forget", "Remove sessions from the store for good."),
    },
}
COMMANDS = {name: place for group in _GROUPS.values() for name, (place, _) in group.items()}

_LISTS = "\n\n".join(
    "\n".join([f"{purpose}:", *(f"  {name:<10}{line}" for name, (_, line) in group.items())])
    for purpose, group in _GROUPS.items()
)
HELP = f"""\
Usage: debrief [OPTIONS] COMMAND [ARGS]...

  Find what keeps going wrong in coding agents' sessions, what it costs, and
  what to change.

  Examples:
    debrief setup          # once
    debrief fixes          # from your own sessions
    debrief fixes --demo   # from synthetic ones

{_LISTS}

Options:
  --version   Show the version and exit.
  -h, --help  Show this message and exit."""
