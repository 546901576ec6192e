-- Spend and lines, grouped by `group_by`; the last row is the total. Only what falls in the period counts.
-- Uses: is_in_period, spend_dimensions_of, steps.missing_agents, steps.scoped_transcripts, steps.spend_and_lines,
-- steps.spend_by_kind, steps.uncounted_lines
WITH dated AS (
    SELECT * FROM steps.spend_and_lines WHERE getvariable('group_by') <> 'kind' OR lines IS NOT NULL
    UNION ALL BY NAME
    SELECT
        spend_by_kind.*, coalesce(charged_at, started_at) AS happened_at,
        session_id IN (SELECT session_id FROM steps.missing_agents) AS lacks_agent,
        session_id IN (SELECT session_id FROM steps.uncounted_lines) AS lacks_lines
    FROM steps.spend_by_kind
    JOIN steps.scoped_transcripts USING (session_id, transcript_id)
    WHERE getvariable('group_by') = 'kind'
),

keyed AS (
    SELECT *, spend_dimensions_of(dated)[getvariable('group_by')]::VARCHAR AS key
    FROM dated
    WHERE is_in_period(happened_at)
),

summed AS (
    SELECT
        key,
        grouping(key) = 1 AS is_total,
        count(DISTINCT session_id) AS sessions,
        coalesce(sum(COLUMNS('^((unpriced_)?requests|(input|output|cache_read|cache_write)_tokens|lines)$')), 0)::BIGINT,
        round(sum(cost_usd), 9) AS cost_usd,
        100 * round(sum(cost_usd) FILTER (NOT lacks_lines), 9) / nullif(sum(lines) FILTER (has_known_cost AND NOT lacks_lines), 0)
            AS cost_per_100_lines,
        count(DISTINCT session_id) FILTER (lacks_lines) AS sessions_with_incomplete_lines,
        coalesce(bool_or(is_lower_bound OR lacks_agent), false) AS cost_is_lower_bound
    FROM keyed
    GROUP BY ROLLUP (key)
)

-- Lines are no kind of spend, so a kind has no cost per line. Nor has a day that only a runtime's lower total corrects.
SELECT * REPLACE (
    if((getvariable('group_by') = 'kind' AND NOT is_total) OR cost_per_100_lines < 0, NULL, cost_per_100_lines) AS cost_per_100_lines
)
FROM summed
ORDER BY
    is_total,
    if(getvariable('sort') = 'key', key, NULL),
    CASE getvariable('sort') WHEN 'lines' THEN lines WHEN 'sessions' THEN sessions END DESC,
    cost_usd DESC NULLS LAST,
    key
