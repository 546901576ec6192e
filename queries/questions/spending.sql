-- Where did the money and the time of the sessions in `chosen` go? One row per session.
-- Uses: steps.cache_misses, steps.carried_results, steps.file_starts, steps.own_calls, steps.own_requests,
-- steps.scoped_transcripts, steps.spend, steps.spend_by_kind
WITH agents AS (
    SELECT session_id, transcript_id, path, parent_id IS NULL AS is_main
    FROM steps.scoped_transcripts
    WHERE session_id IN (SELECT unnest(getvariable('chosen')::VARCHAR[]))
),

kinds AS (
    SELECT session_id, list({kind: kind, tokens: tokens, cost_usd: cost_usd} ORDER BY cost_usd DESC NULLS LAST, kind) AS by_kind
    FROM (
        SELECT
            session_id, kind, round(sum(cost_usd), 9) AS cost_usd,
            coalesce(sum(input_tokens + output_tokens + cache_read_tokens + cache_write_tokens), 0)::BIGINT AS tokens
        FROM steps.spend_by_kind SEMI JOIN agents USING (session_id)
        GROUP BY ALL
    )
    GROUP BY session_id
),

delegated AS (
    SELECT session_id, round(sum(cost_usd), 9) AS subagents_usd
    FROM steps.spend SEMI JOIN (SELECT * FROM agents WHERE NOT is_main) USING (transcript_id)
    GROUP BY session_id
),

requests AS (
    SELECT
        session_id, whole_input, is_long, list_price_usd, cache_read_tokens, cache_read_rate, line_number,
        ntile(20) OVER in_order AS part,
        first(whole_input) OVER in_order AS first_context
    FROM steps.own_requests SEMI JOIN (SELECT * FROM agents WHERE is_main) USING (transcript_id)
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
    SELECT 'miss' AS list, transcript_id, line_number, tokens AS size, reason, tokens, cost_usd, pause_seconds
    FROM steps.cache_misses
    UNION ALL BY NAME
    SELECT 'result' AS list, * EXCLUDE (session_id, called_at), result_bytes AS size FROM steps.carried_results
    UNION ALL BY NAME
    SELECT
        'command' AS list, transcript_id, line_number, waited_ms AS size, tool, target AS program, waited_ms / 1000 AS seconds
    FROM steps.own_calls
    WHERE category = 'shell' AND waited_ms >= 10000
),

placed AS (
    SELECT
        session_id, items.* REPLACE (line_number - coalesce(lines_before, 0) AS line_number), coalesce(file_path, path) AS path
    FROM items
    JOIN agents USING (transcript_id)
    ASOF LEFT JOIN steps.file_starts AS file ON file.transcript_id = items.transcript_id AND line_number > lines_before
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
    FROM steps.own_calls SEMI JOIN (SELECT * FROM agents WHERE is_main) USING (transcript_id)
    WHERE approval_ms > 0
    GROUP BY session_id
)

SELECT
    session_id, coalesce(by_kind, []) AS by_kind, subagents_usd, coalesce(requests, 0) AS requests, mean_context_tokens,
    coalesce(context_growth, []) AS context_growth, opening_usd, coalesce(long_requests, 0) AS long_requests,
    long_requests_usd, coalesce(cache_misses, 0) AS cache_misses, cache_miss_usd,
    coalesce(largest_misses, []) AS largest_misses, coalesce(largest_results, []) AS largest_results,
    coalesce(slowest_commands, []) AS slowest_commands, approval_seconds
FROM (SELECT DISTINCT session_id FROM agents)
LEFT JOIN kinds USING (session_id)
LEFT JOIN delegated USING (session_id)
LEFT JOIN contexts USING (session_id)
LEFT JOIN growth USING (session_id)
LEFT JOIN lists USING (session_id)
LEFT JOIN approvals USING (session_id)
