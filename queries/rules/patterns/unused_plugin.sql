-- One row per agent and plugin or server whose listing it carried, and one without a cost for each use.
WITH listed AS (
    -- A listing is sent again after a compaction, so only the largest of each kind counts.
    SELECT session_id, transcript_id, subject, min(line_number) AS line_number, min(listed_at) AS happened_at, sum(bytes) // 4 AS size
    FROM (
        SELECT session_id, transcript_id, subject, detail, min(line_number) AS line_number, min(known_time(ordered_at)) AS listed_at, max(amount) AS bytes
        FROM base.own_events WHERE kind = 'listing' AND subject IS NOT NULL GROUP BY ALL
    )
    GROUP BY ALL
),

carried AS (
    SELECT listed.*, round(sum(size * if(cache_read_tokens >= size, cache_read_rate, input_rate)), 9) AS cost_usd
    FROM listed
    JOIN base.own_requests AS requests ON requests.transcript_id = listed.transcript_id AND requests.line_number > listed.line_number
    WHERE has_context
    GROUP BY ALL
    UNION ALL BY NAME
    SELECT session_id, transcript_id, subject, line_number FROM base.own_events WHERE kind = 'use'
)

SELECT
    * REPLACE (subject[8:] AS subject, size::BIGINT AS size), subject[:6] AS variant, [{name: 'saving_usd', amount: cost_usd}] AS tallies
FROM carried
