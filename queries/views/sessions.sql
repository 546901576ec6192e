-- What happened in each session? One row per top-level session, its subagents' work included.
--   session_id          the runtime's own id
--   runtime             the program that wrote it, such as `claude-code`
--   runtime_version     the last version that wrote to it
--   model               the model that wrote most of the main agent's output
--   project             the first working directory, a worktree folded into its repository
--   label               the label of the bundle it came from, or `local`
--   path                the main agent's file; null if it was imported
--   started_at          its first own message
--   ended_at            its last message
--   human_turns         prompts given to the top-level agent
--   subagents           agents that it delegated to, without warm-up and compaction helpers
--   tool_calls          its own calls
--   inherited_calls     calls copied from the session that it was forked from; they count there
--   finished_calls      calls that ran to an end: ok or failed
--   failed_calls        calls that ran and failed
--   refused_calls       calls refused by a hook, a rule, a missing approval or the person
--   unknown_calls       calls whose outcome is not recorded
--   failure_rate        failed calls over finished calls; null if none finished
--   hook_blocks         calls refused by a hook
--   permission_mode     the most permissive mode seen; null if none is recorded
--   test_runs           shell calls that ran tests
--   failed_test_runs    those whose verdict is failed
--   ended_green         whether the last test run passed; null if that is unknown or there was none
--   lines_added         by edits that landed; this and the next are null if its file records none
--   lines_removed       by edits that landed
--   input_tokens        uncached input; this and the next three are null if its file records none
--   output_tokens       output, reasoning included
--   cache_read_tokens   input read from the cache
--   cache_write_tokens  input written to the cache
--   cost_usd            the runtime's own total where there is one, otherwise list prices; null if unknown
--   cost_source         `runtime`, `priced`, `mixed`, `partial` (some model has no price) or null
--   runtime_usd         the runtime's own total alone
--   list_price_usd      every recorded request at its list price
--   cost_per_100_lines  cost over lines added plus removed; null at zero lines, or if they are incomplete
--   cost_is_lower_bound  whether a price, a final output count or an agent's file is missing from the cost
--   scratch_lines       lines of plans, memory and temporary files, which are not among those added or removed
--   repository          the name from the settings, or else the git remote as `host/owner/name`, or else the project
--   friction_calls      finished calls whose cause of failure is friction
--   opening_tokens      the context of the main agent's first request; null for a fork
--   peak_context_tokens  its largest context
--   compactions         times that an agent's context was compacted
--   interruptions       times that the person stopped a turn or a call
--   commits             commits that its commands made
--   pull_requests       the addresses of those that it opened or was linked to
--   model_seconds       the main agent's time that ended in a response
--   tool_seconds        its time that ended in a result
--   person_seconds      its time that ended in a prompt, an answer, a refusal or an approval
--   reward              what an eval's verifier gave the trial; null for any other session
--   unrecorded          which of `calls`, `input`, `lines`, `order`, `output` and `time` its file does not record in full
--   active_seconds      the time of the model, the tools and the person together
--   lines_are_incomplete  whether it changed lines that are not recorded, as with `sed -i` or a heredoc
SELECT
    session_id, runtime, runtime_version, model, project, label, path, started_at, ended_at, human_turns, subagents,
    tool_calls, inherited_calls, finished_calls, failed_calls, refused_calls, unknown_calls, failure_rate, hook_blocks,
    permission_mode, test_runs, failed_test_runs, ended_green, lines_added, lines_removed,
    input_tokens, output_tokens, cache_read_tokens, cache_write_tokens,
    cost_usd, cost_source, runtime_usd, list_price_usd, cost_per_100_lines, cost_is_lower_bound, scratch_lines,
    repository, friction_calls, opening_tokens, peak_context_tokens, compactions, interruptions, commits, pull_requests,
    model_seconds, tool_seconds, person_seconds, reward, unrecorded, active_seconds, lines_are_incomplete
FROM questions.totals
WHERE is_session
ORDER BY started_at, session_id
