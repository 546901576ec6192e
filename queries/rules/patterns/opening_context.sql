-- One row per session that is no fork, with its main agent's first context.
WITH openings AS (
    SELECT
        session_id, transcript_id, min(first_line) AS line_number, min(charged_at) AS happened_at,
        arg_min(first_context, first_line) AS size
    FROM derived.charges
    JOIN base.transcripts USING (session_id, transcript_id)
    WHERE parent_id IS NULL AND NOT is_fork AND first_context IS NOT NULL
    GROUP BY ALL
)

SELECT
    openings.*, if(size >= getvariable('opening_context').heavy_tokens, 'heavy', 'growing') AS variant,
    sum(least(size, cache_read_tokens) * cache_read_rate) AS cost_usd,
    if(parts IS NULL, NULL, parts || [{name: 'sessions', amount: 1}]) AS tallies
FROM openings
LEFT JOIN derived.opening_parts USING (session_id)
JOIN base.own_requests USING (transcript_id)
WHERE is_aside IS NOT TRUE
GROUP BY ALL
