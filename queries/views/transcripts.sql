-- What did each agent do itself? One row per agent, main or subagent. A session's rows add up to its figures.
--   transcript_id       the session's id for a main agent; made of the runtime's ids for a subagent
--   session_id          the session that it belongs to
--   role                `main`, `subagent` or `helper` (warm-up, compaction)
--   path                its file; null if it was imported
--   file_exists         whether that file existed at the last ingest
--   ...                 every other column of `sessions` except `subagents`, for this agent alone
SELECT
    transcript_id, session_id, role, path, file_exists, runtime, runtime_version, project, label, model, started_at,
    ended_at, permission_mode, tool_calls, finished_calls, failed_calls, refused_calls, unknown_calls, hook_blocks,
    test_runs, failed_test_runs, lines_added, lines_removed, input_tokens, output_tokens, cache_read_tokens,
    cache_write_tokens, human_turns, inherited_calls, ended_green, list_price_usd, cost_usd, runtime_usd, failure_rate,
    cost_source, cost_per_100_lines, cost_is_lower_bound, scratch_lines, repository, friction_calls,
    opening_tokens, peak_context_tokens, compactions, interruptions, commits, pull_requests,
    model_seconds, tool_seconds, person_seconds, reward, unrecorded, active_seconds, lines_are_incomplete
FROM questions.totals
WHERE NOT is_session
ORDER BY started_at, transcript_id
