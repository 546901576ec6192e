-- How each session's calls went. One row per session and tool.
SELECT
    session_id,
    tool,
    count(*) AS calls,
    count(*) FILTER (status IN ('ok', 'failed')) AS finished_calls,
    count(*) FILTER (status = 'failed') AS failed_calls,
    count(*) FILTER (status = 'refused') AS refused_calls
FROM steps.own_calls
GROUP BY session_id, tool
