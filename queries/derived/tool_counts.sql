-- How each session's calls went. One row per session and tool.
--   session_id      the session
--   tool            the runtime's name for the tool
--   calls           all its calls
--   finished_calls  those that ran to an end
--   failed_calls    those that ran and failed
--   refused_calls   those that were refused
SELECT
    session_id,
    tool,
    count(*) AS calls,
    count(*) FILTER (status IN ('ok', 'failed')) AS finished_calls,
    count(*) FILTER (status = 'failed') AS failed_calls,
    count(*) FILTER (status = 'refused') AS refused_calls
FROM base.own_calls
GROUP BY session_id, tool
