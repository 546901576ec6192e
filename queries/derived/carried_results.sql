-- What did large results cost while they stayed in the context? One row per result of 8,000 bytes or more.
--   session_id      the session
--   transcript_id   the agent
--   line_number     the call's line
--   called_at       its time
--   tool            the runtime's name for the tool
--   program         a shell call's program
--   result_bytes    the size of what the model was given
--   later_requests  the agent's requests from then until its next compaction
--   cost_usd        an estimate: four bytes to a token, read from the cache by each of those requests
WITH large AS MATERIALIZED (
    SELECT
        agent_number, session_id, transcript_id, line_number, called_at, tool,
        if(category = 'shell', target, NULL) AS program, result_bytes
    FROM base.own_calls
    WHERE result_bytes >= 8000
),

-- Rates are whole numbers here, so that their sums can be taken from each other without error.
marks AS (
    SELECT agent_number, line_number, true AS is_request, (cache_read_rate * 1e15)::BIGINT AS rate
    FROM base.own_requests SEMI JOIN large USING (agent_number)
    WHERE is_aside IS NOT TRUE
    UNION ALL BY NAME
    SELECT DISTINCT agent_number, line_number, false AS is_request, false AS is_reset FROM large
    UNION ALL BY NAME
    -- What a compaction cuts off begins on its own line.
    SELECT rank AS agent_number, line_number - 1 AS line_number, false AS is_request, true AS is_reset
    FROM stored.events JOIN base.transcripts USING (transcript_id)
    WHERE kind IN ('compaction', 'clearing')
),

-- What the requests on later lines add up to, as far as the transcript's end.
ahead AS (
    SELECT
        agent_number, line_number, is_reset,
        count(*) FILTER (is_request) OVER back AS requests, count(rate) OVER back AS priced, sum(rate) OVER back AS rates
    FROM marks
    WINDOW back AS (PARTITION BY agent_number ORDER BY line_number DESC, is_request ROWS UNBOUNDED PRECEDING)
    QUALIFY NOT is_request
),

carried AS (
    SELECT
        result.agent_number, result.line_number,
        result.requests - coalesce(reset.requests, 0) AS later_requests,
        CASE
            WHEN result.priced > coalesce(reset.priced, 0) THEN (result.rates - coalesce(reset.rates, 0)) / 1e15
            WHEN later_requests = 0 AND reset.is_reset THEN 0
        END AS usd_per_token
    FROM (SELECT * FROM ahead WHERE NOT is_reset) AS result
    ASOF LEFT JOIN (SELECT * FROM ahead WHERE is_reset) AS reset
        ON reset.agent_number = result.agent_number AND reset.line_number >= result.line_number
)

SELECT large.* EXCLUDE (agent_number), later_requests, result_bytes / 4 * usd_per_token AS cost_usd
FROM large
JOIN carried USING (agent_number, line_number)
