-- What does each session add to a report's totals? One row per session, kept so that it can be taken out again.
WITH agents AS (
    SELECT
        session_id,
        list({
            'is_main': role = 'main',
            'transcripts': 1,
            'with_calls': (tool_calls > 0)::INTEGER,
            'tool_calls': tool_calls,
            'finished_calls': finished_calls,
            'failed_calls': failed_calls,
            'refused_calls': refused_calls,
            'unknown_calls': unknown_calls,
            'with_loop': (problem_loops > 0)::INTEGER,
            'ended_green': (ended_green IS TRUE)::INTEGER,
            'ended_red': (ended_green IS FALSE)::INTEGER,
            'ended_unknown': (test_runs > 0 AND ended_green IS NULL)::INTEGER,
            'loops': problem_loops,
            'problems': problems,
            'notes': notes
        }) AS agents
    FROM steps.scorecards
    WHERE NOT is_session
    GROUP BY session_id
),

tools AS (
    SELECT
        session_id,
        list({
            'tool': tool, 'calls': calls, 'finished_calls': finished_calls, 'failed_calls': failed_calls,
            'refused_calls': refused_calls
        }) AS tools
    FROM (
        SELECT
            session_id,
            tool,
            count(*) AS calls,
            count(*) FILTER (status IN ('ok', 'failed')) AS finished_calls,
            count(*) FILTER (status = 'failed') AS failed_calls,
            count(*) FILTER (status = 'refused') AS refused_calls
        FROM steps.own_calls
        GROUP BY session_id, tool
    )
    GROUP BY session_id
),

problems AS (
    SELECT session_id, list(kind) AS problems FROM findings WHERE severity = 'problem' GROUP BY session_id
),

charged AS (
    SELECT session_id, sum(requests) AS requests FROM steps.charges GROUP BY session_id
)

SELECT
    session_id, agents, tools, problems.problems, coalesce(requests, 0)::BIGINT AS requests, unpriced_requests,
    input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, lines_added + lines_removed AS lines
FROM steps.scorecards
JOIN agents USING (session_id)
LEFT JOIN tools USING (session_id)
LEFT JOIN problems USING (session_id)
LEFT JOIN charged USING (session_id)
WHERE is_session
