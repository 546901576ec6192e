-- Where did each session's money and time go? One row per session.
WITH main_agents AS (
    SELECT transcript_id FROM base.transcripts WHERE parent_id IS NULL
),

kinds AS (
    SELECT session_id, list({kind: kind, tokens: tokens, cost_usd: cost_usd} ORDER BY cost_usd DESC NULLS LAST, kind) AS by_kind
    FROM (
        SELECT
            session_id, kind, round(sum(cost_usd), 9) AS cost_usd,
            coalesce(sum(input_tokens + output_tokens + cache_read_tokens + cache_write_tokens), 0)::BIGINT AS tokens
        FROM questions.spend_by_kind
        WHERE lines IS NULL
        GROUP BY ALL
    )
    GROUP BY session_id
),

delegated AS (
    SELECT session_id, round(sum(cost_usd), 9) AS subagents_usd
    FROM derived.charges ANTI JOIN main_agents USING (transcript_id)
    GROUP BY session_id
),

requests AS (
    SELECT
        session_id, whole_input, list_price_usd, cache_read_tokens, cache_read_rate, line_number,
        whole_input > getvariable('long_context').tokens AS is_long,
        ntile(20) OVER in_order AS part,
        first(whole_input) OVER in_order AS first_context
    FROM base.own_requests SEMI JOIN main_agents USING (transcript_id)
    WHERE has_context
    WINDOW in_order AS (PARTITION BY transcript_id ORDER BY line_number)
),

contexts AS (
    SELECT
        session_id,
        count(*) AS requests,
        avg(whole_input)::BIGINT AS mean_context_tokens,
        round(sum(least(first_context, cache_read_tokens) * cache_read_rate), 9) AS opening_usd,
        count(*) FILTER (is_long) AS long_requests,
        round(sum(list_price_usd) FILTER (is_long), 9) AS long_requests_usd
    FROM requests
    GROUP BY session_id
),

growth AS (
    SELECT session_id, list(tokens ORDER BY part) AS context_growth
    FROM (SELECT session_id, part, arg_max(whole_input, line_number) AS tokens FROM requests GROUP BY ALL)
    GROUP BY session_id
),

items AS (
    SELECT 'miss' AS list, session_id, transcript_id, line_number, tokens AS size, reason, tokens, cost_usd, pause_seconds,
        detail, follows
    FROM derived.cache_misses
    UNION ALL BY NAME
    SELECT 'result' AS list, * EXCLUDE (called_at), result_bytes AS size FROM derived.carried_results
    UNION ALL BY NAME
    SELECT
        'command' AS list, session_id, transcript_id, line_number, waited_ms AS size, tool, target AS program,
        waited_ms / 1000 AS seconds
    FROM base.own_calls
    WHERE category = 'shell' AND waited_ms >= 10000
),

placed AS (
    SELECT items.* REPLACE (line_number - lines_before AS line_number), path
    FROM items
    ASOF JOIN questions.files ON files.transcript_id = items.transcript_id AND line_number > after_line
),

lists AS (
    SELECT
        session_id,
        count(*) FILTER (list = 'miss') AS cache_misses,
        round(sum(cost_usd) FILTER (list = 'miss'), 9) AS cache_miss_usd,
        list(placed ORDER BY size DESC, path, line_number) FILTER (list = 'miss')[:5] AS largest_misses,
        list(placed ORDER BY size DESC, path, line_number) FILTER (list = 'result')[:3] AS largest_results,
        list(placed ORDER BY size DESC, path, line_number) FILTER (list = 'command')[:3] AS slowest_commands
    FROM placed
    GROUP BY session_id
),

approvals AS (
    SELECT session_id, sum(approval_ms) / 1000 AS approval_seconds
    FROM base.own_calls SEMI JOIN main_agents USING (transcript_id)
    WHERE approval_ms > 0
    GROUP BY session_id
)

SELECT
    session_id, coalesce(by_kind, []) AS by_kind, subagents_usd, coalesce(requests, 0) AS requests, mean_context_tokens,
    coalesce(context_growth, []) AS context_growth, opening_usd, coalesce(long_requests, 0) AS long_requests,
    long_requests_usd, coalesce(cache_misses, 0) AS cache_misses, cache_miss_usd,
    coalesce(largest_misses, []) AS largest_misses, coalesce(largest_results, []) AS largest_results,
    coalesce(slowest_commands, []) AS slowest_commands, approval_seconds,
    map_from_entries([(part.name, part.amount::BIGINT) FOR part IN coalesce(parts, [])]) AS opening_parts
FROM questions.covered
LEFT JOIN kinds USING (session_id)
LEFT JOIN delegated USING (session_id)
LEFT JOIN contexts USING (session_id)
LEFT JOIN growth USING (session_id)
LEFT JOIN lists USING (session_id)
LEFT JOIN approvals USING (session_id)
LEFT JOIN derived.opening_parts USING (session_id)
