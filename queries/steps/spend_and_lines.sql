-- All spend and all changed lines, with what they can be grouped by.
--   ...             the columns of `steps.spend`, and its agent's from `steps.scoped_transcripts`
--   lines           lines added or removed; null in a row of spend
--   kind            `output` in a row of lines, and otherwise null
--   happened_at     when
--   has_known_cost  whether its session has a cost
--   lacks_agent     whether a file of its session is missing
--   lacks_lines     whether its session's lines are known to be incomplete
-- Uses: steps.missing_agents, steps.own_calls, steps.scoped_transcripts, steps.spend, steps.uncounted_lines
WITH events AS (
    SELECT * FROM steps.spend WHERE NOT (is_rollup_remainder AND abs(cost_usd) < 1e-9)
    UNION ALL BY NAME
    SELECT
        session_id, transcript_id, model, branch, 'output' AS kind, min(called_at) AS charged_at,
        sum(lines_added + lines_removed) AS lines
    FROM steps.own_calls
    WHERE lines_added + lines_removed > 0
    GROUP BY
        session_id, transcript_id, model, branch, epoch_us(called_at) // 900000000,
        called_at >= getvariable('since'), called_at < getvariable('until')
)

SELECT
    events.* REPLACE (if(is_rollup_remainder, '(beyond the recorded requests)', model) AS model),
    agent.* EXCLUDE (session_id, transcript_id),
    coalesce(charged_at, started_at) AS happened_at,
    session_id IN (SELECT session_id FROM steps.spend WHERE cost_usd IS NOT NULL) AS has_known_cost,
    session_id IN (SELECT session_id FROM steps.missing_agents) AS lacks_agent,
    session_id IN (SELECT session_id FROM steps.uncounted_lines) AS lacks_lines
FROM events
JOIN steps.scoped_transcripts AS agent USING (session_id, transcript_id)
