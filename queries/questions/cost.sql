-- Spend and lines, grouped by `group_by`; the last row is the total. Only what falls in the period, and to
-- the branch that is asked for, counts.
WITH pieces AS (
    SELECT * FROM questions.spend WHERE getvariable('group_by') <> 'kind'
    UNION ALL
    SELECT * FROM questions.spend_by_kind WHERE getvariable('group_by') = 'kind'
),

keyed AS (
    SELECT
        *,
        dimension_of(pieces, getvariable('group_by')) AS key,
        if(has_known_cost AND NOT lacks_lines, lines, NULL) AS costed_lines,
        is_lower_bound OR lacks_agent AS cost_is_lower_bound
    FROM pieces
    WHERE is_in_period(happened_at) AND (getvariable('filters').branch IS NULL OR branch = getvariable('filters').branch)
)

-- Lines are no kind of spend, so a kind has no cost per line. Nor has a day that only a runtime's lower total corrects.
SELECT * REPLACE (
    if((getvariable('group_by') = 'kind' AND NOT is_total) OR cost_per_100_lines < 0, NULL, cost_per_100_lines) AS cost_per_100_lines
)
FROM summed_spend('keyed')
ORDER BY
    is_total,
    if(getvariable('sort') = 'key', key, NULL),
    CASE getvariable('sort') WHEN 'lines' THEN lines WHEN 'sessions' THEN sessions END DESC,
    cost_usd DESC NULLS LAST,
    key
