-- What does each session add to a report's totals? One row per session, kept so that it can be taken out again.
-- Uses: steps.agent_counts, steps.raw_findings, steps.spend, steps.spend_by_kind, steps.tool_counts, steps.totals_with_findings
WITH agents AS (
    SELECT session_id, list(struct_pack(*COLUMNS(* EXCLUDE (session_id)))) AS agents
    FROM steps.agent_counts
    GROUP BY session_id
),

tools AS (
    SELECT session_id, list(struct_pack(*COLUMNS(* EXCLUDE (session_id)))) AS tools
    FROM steps.tool_counts
    GROUP BY session_id
),

problems AS (
    SELECT session_id, list(kind) FILTER (severity = 'problem') AS problems, list(kind) FILTER (severity = 'warning') AS warnings
    FROM steps.raw_findings
    GROUP BY session_id
),

kinds AS (
    SELECT session_id, list({kind: kind, cost_usd: usd} ORDER BY kind) AS kinds
    FROM (SELECT session_id, kind, sum(cost_usd)::DOUBLE AS usd FROM steps.spend_by_kind GROUP BY ALL)
    GROUP BY session_id
),

charged AS (
    SELECT session_id, sum(requests) AS requests FROM steps.spend GROUP BY session_id
)

SELECT
    session_id, agents, tools, problems.problems, problems.warnings, coalesce(requests, 0)::BIGINT AS requests, unpriced_requests,
    input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, coalesce(lines_added + lines_removed, 0) AS lines,
    kinds.kinds, model_seconds, tool_seconds, person_seconds, active_seconds
FROM steps.totals_with_findings
JOIN agents USING (session_id)
LEFT JOIN tools USING (session_id)
LEFT JOIN problems USING (session_id)
LEFT JOIN kinds USING (session_id)
LEFT JOIN charged USING (session_id)
WHERE is_session
