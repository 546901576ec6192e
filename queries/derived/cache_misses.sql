-- Which requests paid again for context that the one before had? One row per such request.
--   session_id     the session
--   transcript_id  the agent
--   request_id     the request
--   origin         as in `stored.requests`
--   line_number    where it stands in the agent's file
--   requested_at   when
--   pause_seconds  the time since the agent's previous request
--   tokens         as `cache_miss_tokens` in `requests`
--   cost_usd       as `cache_miss_usd` there
--   reason         as `cache_miss_reason` there
--   detail         as `cache_miss_detail` there
--   follows        what came just before it, as in `stored.requests`
--   tallies        those two, for a pattern to count
WITH followed AS (
    SELECT
        agent_number, request_id, origin, line_number, requested_at, cache_write_tokens, cache_write_usd, input_rate,
        cache_read_rate, miss_detail, follows,
        -- OpenAI keeps a prompt for half an hour or longer.
        regexp_matches(model, '(^|/)(gpt-|codex|o\d)') AS is_of_openai,
        lag(line_number) OVER in_order AS previous_line,
        model <> lag(model) OVER in_order AS has_other_model,
        (epoch_ms(requested_at) - epoch_ms(lag(requested_at) OVER in_order)) / 1000 AS pause_seconds,
        lag(if(cache_write_tokens > 0, cache_write_1h_tokens > 0, NULL) IGNORE NULLS) OVER in_order AS is_kept_an_hour,
        least(whole_input, coalesce(lag(whole_input) OVER in_order, 0)) - cache_read_tokens AS tokens
    FROM base.own_requests
    WHERE has_context
    WINDOW in_order AS (PARTITION BY agent_number ORDER BY line_number, request_id)
    QUALIFY tokens > 10000 AND 5 * tokens > lag(whole_input) OVER in_order
)

SELECT
    session_id, agent.transcript_id, request_id, origin, followed.line_number, requested_at, pause_seconds, tokens,
    -- What it wrote to the cache is the missed part first; any rest was sent as plain input.
    greatest(
        least(tokens, cache_write_tokens) * cache_write_usd / greatest(cache_write_tokens, 1)
            + greatest(tokens - cache_write_tokens, 0) * input_rate - tokens * cache_read_rate,
        0 * input_rate  -- Null without a price, as `greatest` would pass over the null above.
    ) AS cost_usd,
    CASE
        WHEN has_other_model THEN 'model_changed'
        WHEN pause_seconds > CASE WHEN is_kept_an_hour THEN 3600 WHEN is_of_openai THEN 1800 ELSE 300 END THEN 'expired'
        ELSE 'prefix_changed'
    END AS reason,
    miss_detail AS detail, follows,
    [{name: name, amount: 1.0::DOUBLE} FOR name IN ['Recorded reasons:' || miss_detail, 'Just before:' || follows] IF name IS NOT NULL] AS tallies
FROM followed
-- Compactions that were not recorded would pass for misses.
JOIN base.transcripts AS agent ON agent.rank = agent_number AND is_detailed
ANTI JOIN stored.events
    ON events.transcript_id = agent.transcript_id AND events.kind IN ('compaction', 'clearing')
    AND events.line_number BETWEEN previous_line AND followed.line_number
