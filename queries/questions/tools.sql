-- How often does each tool fail? One row per tool; given `chosen` sessions, one per session and tool.
WITH summed AS (
    SELECT if(getvariable('chosen') IS NULL, NULL, session_id) AS session_id, tool, sum(COLUMNS('calls$'))::BIGINT
    FROM steps.tool_counts
    WHERE getvariable('chosen') IS NULL OR session_id IN (SELECT unnest(getvariable('chosen')::VARCHAR[]))
    GROUP BY 1, 2
)

SELECT *, failed_calls / nullif(finished_calls, 0) AS failure_rate
FROM summed
ORDER BY failed_calls DESC, calls DESC, tool
