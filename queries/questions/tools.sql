-- How often does each tool fail? One row per tool; given `chosen` sessions, one per session and tool.
SELECT
    if(getvariable('chosen') IS NULL, NULL, session_id) AS session_id,
    tool,
    count(*) AS calls,
    count(*) FILTER (status IN ('ok', 'failed')) AS finished_calls,
    count(*) FILTER (status = 'failed') AS failed_calls,
    count(*) FILTER (status = 'refused') AS refused_calls,
    failed_calls / nullif(finished_calls, 0) AS failure_rate
FROM steps.own_calls
WHERE getvariable('chosen') IS NULL OR session_id IN (SELECT unnest(getvariable('chosen')::VARCHAR[]))
GROUP BY 1, 2
ORDER BY failed_calls DESC, calls DESC, tool
