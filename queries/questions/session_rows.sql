-- What comparisons and dated reports work from. One row per session: its value in every dimension that is compared, the
-- two sides of each rate, and what it adds to the totals. A report keeps these rows, so that `forget` can count it again.
WITH sessions AS (
    SELECT *, started_at AS happened_at FROM questions.judged WHERE is_session
),

-- One session may spend in several weeks and on several models. These parts are what `cost` groups.
parts AS (
    SELECT
        session_id,
        sum(requests)::BIGINT AS requests,
        list(struct_insert(dimensions, cost_usd := usd, costed_lines := lines, is_lower_bound := is_bound) ORDER BY dimensions) AS parts
    FROM (
        SELECT
            session_id, dimensions_of(spend) AS dimensions, sum(requests) AS requests, sum(cost_usd) AS usd,
            coalesce(sum(lines) FILTER (has_known_cost AND NOT lacks_lines), 0)::BIGINT AS lines,
            coalesce(bool_or(is_lower_bound OR lacks_agent), false) AS is_bound
        FROM questions.spend
        GROUP BY ALL
    )
    GROUP BY session_id
),

kinds AS (
    SELECT session_id, list({kind: kind, cost_usd: usd} ORDER BY kind) AS kinds
    FROM (SELECT session_id, kind, sum(cost_usd) AS usd FROM questions.spend_by_kind WHERE lines IS NULL GROUP BY ALL)
    GROUP BY session_id
)

SELECT
    session_id,
    unnest(dimensions_of(sessions)),
    epoch_us(started_at) AS started_us,
    epoch_us(ended_at) AS ended_us,
    tool_calls, failed_calls, finished_calls, friction_calls, opening_tokens, unpriced_requests,
    input_tokens, output_tokens, cache_read_tokens, cache_write_tokens,
    model_seconds, tool_seconds, person_seconds, active_seconds,
    cost_usd, cost_source, cost_is_lower_bound, cache_miss_usd, lines_are_incomplete,
    input_tokens + output_tokens + cache_read_tokens + cache_write_tokens AS tokens,
    (sessions.problem_loops > 0)::BIGINT AS has_loop,
    (tool_calls > 0)::BIGINT AS has_calls,
    (ended_green IS FALSE)::BIGINT AS ended_red,
    (ended_green IS NOT NULL)::BIGINT AS has_verdict,
    if(friction_calls IS NULL, 0, finished_calls) AS explained_calls,
    (opening_tokens IS NOT NULL)::BIGINT AS has_opening,
    if(compactions IS NULL, 0, coalesce(list_price_usd, 0)) AS cacheable_usd,
    if(interruptions > human_turns, human_turns, interruptions) AS interruptions,
    if(interruptions IS NULL, 0, human_turns) AS interruptible_turns,
    coalesce(lines_added + lines_removed, 0) AS lines,
    if(cost_usd IS NULL OR lines_are_incomplete, 0, lines) AS costed_lines,
    coalesce(requests, 0) AS requests,
    parts.parts, kinds.kinds, agents, tools, found.problems, found.warnings
FROM sessions
JOIN derived.report_counts USING (session_id)
LEFT JOIN derived.finding_counts AS found USING (session_id, transcript_id, is_session)
LEFT JOIN parts USING (session_id)
LEFT JOIN kinds USING (session_id)
ORDER BY session_id
