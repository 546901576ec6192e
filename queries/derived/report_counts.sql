-- What does each session add to a report, beside its totals? One row per session.
--   session_id      the session
--   agents          what each of its agents adds to the corpus table
--   tools           its rows of `derived.tool_counts`
--   cache_miss_usd  what its cache misses cost
WITH agents AS (
    SELECT
        session_id,
        list(struct_pack(
            is_main := role = 'main', transcripts := 1, with_calls := (tool_calls > 0)::INTEGER,
            tool_calls, finished_calls, failed_calls, refused_calls, unknown_calls,
            with_loop := (coalesce(problem_loops, 0) > 0)::INTEGER,
            ended_green := (ended_green IS TRUE)::INTEGER,
            ended_red := (ended_green IS FALSE)::INTEGER,
            ended_unknown := (test_runs > 0 AND ended_green IS NULL)::INTEGER,
            loops := coalesce(problem_loops, 0), problems := coalesce(len(problems), 0),
            notes := coalesce(len(notes), 0), warnings := coalesce(len(warnings), 0)
        ) ORDER BY transcript_id) AS agents
    FROM derived.totals
    LEFT JOIN derived.finding_counts USING (session_id, transcript_id, is_session)
    WHERE NOT is_session
    GROUP BY session_id
),

tools AS (
    SELECT session_id, list(struct_pack(*COLUMNS(* EXCLUDE (session_id))) ORDER BY tool) AS tools
    FROM derived.tool_counts
    GROUP BY session_id
)

SELECT session_id, agents, tools, coalesce(missed_usd, 0) AS cache_miss_usd
FROM agents
LEFT JOIN tools USING (session_id)
LEFT JOIN (SELECT session_id, sum(cost_usd) AS missed_usd FROM derived.cache_misses GROUP BY session_id) USING (session_id)
