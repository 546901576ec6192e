-- What comparisons work from. One row per session: its value in every dimension that is compared, and the two sides of each rate.
-- Uses: dimensions_of, steps.cache_misses, steps.spend_and_lines, steps.totals_with_findings
WITH judged AS (
    SELECT *, started_at AS happened_at FROM steps.totals_with_findings WHERE is_session
),

misses AS (
    SELECT session_id, sum(cost_usd) AS missed_usd FROM steps.cache_misses GROUP BY session_id
),

-- One session may spend in several weeks and on several models. These parts are what `cost` groups.
parts AS (
    SELECT session_id, list(struct_insert(dimensions, cost_usd := usd, costed_lines := lines, is_lower_bound := is_bound) ORDER BY dimensions) AS parts
    FROM (
        SELECT
            session_id, dimensions_of(piece) AS dimensions, sum(cost_usd)::DOUBLE AS usd,
            coalesce(sum(lines) FILTER (has_known_cost AND NOT lacks_lines), 0)::BIGINT AS lines,
            coalesce(bool_or(is_lower_bound OR lacks_agent), false) AS is_bound
        FROM steps.spend_and_lines AS piece
        GROUP BY ALL
    )
    GROUP BY session_id
)

SELECT
    session_id,
    unnest(dimensions_of(judged)),
    epoch_us(started_at) AS started_us,
    epoch_us(ended_at) AS ended_us,
    tool_calls,
    input_tokens + output_tokens + cache_read_tokens + cache_write_tokens AS tokens,
    (problem_loops > 0)::BIGINT AS has_loop,
    (tool_calls > 0)::BIGINT AS has_calls,
    (ended_green IS FALSE)::BIGINT AS ended_red,
    (ended_green IS NOT NULL)::BIGINT AS has_verdict,
    failed_calls,
    finished_calls,
    cost_usd::DOUBLE AS cost_usd,
    cost_source,
    cost_is_lower_bound,
    friction_calls,
    if(friction_calls IS NULL, 0, finished_calls) AS explained_calls,
    opening_tokens,
    (opening_tokens IS NOT NULL)::BIGINT AS has_opening,
    coalesce(missed_usd, 0)::DOUBLE AS cache_miss_usd,
    if(compactions IS NULL, 0, coalesce(list_price_usd, 0))::DOUBLE AS cacheable_usd,
    if(interruptions > human_turns, human_turns, interruptions) AS interruptions,
    if(interruptions IS NULL, 0, human_turns) AS interruptible_turns,
    if(cost_usd IS NULL OR lines_are_incomplete, 0, coalesce(lines_added + lines_removed, 0)) AS costed_lines,
    lines_are_incomplete,
    parts.parts
FROM judged
LEFT JOIN parts USING (session_id)
LEFT JOIN misses USING (session_id)
ORDER BY session_id
