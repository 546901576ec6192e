-- All spend and all changed lines, with what they can be grouped by.
--   ...             some columns of `derived.charges`, and of its agent in `base.transcripts`
--   lines           lines added or removed; null in a row of spend
--   kind            `output` in a row of lines, and otherwise null
--   happened_at     when
--   has_known_cost  whether its session has a cost
--   lacks_agent     whether a file of its session is missing
--   lacks_lines     whether its session's lines are known to be incomplete
WITH events AS (
    SELECT * FROM derived.charges WHERE NOT (is_rollup_remainder AND abs(cost_usd) < 1e-9)
    UNION ALL BY NAME
    SELECT
        session_id, transcript_id, model, branch, 'output' AS kind, min(called_at) AS charged_at,
        max(called_at) AS last_charged_at, sum(lines_added + lines_removed)::BIGINT AS lines
    FROM base.own_calls
    WHERE lines_added + lines_removed > 0
    GROUP BY
        session_id, transcript_id, model, branch, epoch_us(called_at) // 900000000,
        called_at >= getvariable('since'), called_at < getvariable('until')
)

SELECT
    session_id, transcript_id, runtime, runtime_version, branch, kind, last_charged_at, lines, is_lower_bound,
    if(is_rollup_remainder, '(beyond the recorded requests)', model) AS model,
    COLUMNS('^((unpriced_)?requests|cost_usd|(input|output|cache_read|cache_write)_(tokens|usd))$'),
    coalesce(charged_at, started_at) AS happened_at,
    session_id IN (SELECT session_id FROM derived.charges WHERE cost_usd IS NOT NULL) AS has_known_cost,
    session_id IN (SELECT session_id FROM derived.missing_agents) AS lacks_agent,
    session_id IN (SELECT session_id FROM derived.uncounted_lines) AS lacks_lines
FROM events
JOIN base.transcripts USING (session_id, transcript_id)
