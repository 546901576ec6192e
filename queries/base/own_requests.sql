-- Each request, once, at its list price. A price from the settings goes before the bundled one.
--   session_id      the session
--   agent_number    as in `base.own_calls`
--   ...             the columns of `stored.requests`
--   whole_input     its context: input, cache reads and cache writes
--   utc_day         the day whose prices apply
--   has_context     whether it has the agent's context: it has input, and is no side task or total
--   has_tokens      whether it records any token
--   factor          what turns a listed rate into dollars a token, in its region
--   input_rate      dollars for a token of uncached input
--   cache_read_rate  dollars for a token that is read from the cache
--   input_usd       the price of its uncached input
--   cache_read_usd  that of its cache reads
--   cache_write_usd  that of its cache writes
--   output_usd      that of its output
--   list_price_usd  null if it has no tokens, or its model, tier or region no price
--   request_usd     the runtime's figure for it, or else that price
WITH requests AS (
    SELECT * FROM stored.requests
    ANTI JOIN (
        SELECT transcript_id, id AS request_id, origin FROM base.duplicate_rows WHERE kind = 'request'
        UNION ALL
        SELECT transcript_id, request_id, origin FROM base.completed_requests
    ) USING (transcript_id, request_id, origin)
    UNION ALL
    SELECT * FROM base.completed_requests
),

counted AS (
    SELECT
        transcripts.session_id,
        transcripts.rank AS agent_number,
        requests.*,
        input_tokens + cache_read_tokens + cache_write_tokens AS whole_input,
        -- Price changes go by the UTC day.
        DATE '1970-01-01' + (epoch_us(coalesce(requested_at, transcripts.started_at)) // 86400000000)::INTEGER AS utc_day
    FROM requests
    JOIN base.transcripts USING (transcript_id)
)

SELECT
    counted.*,
    whole_input > 0 AND is_aside IS NOT TRUE AS has_context,
    whole_input + output_tokens > 0 AS has_tokens,
    if(is_regional AND own.model IS NULL, list.regional_factor, 1) / 1e6 AS factor,
    factor * coalesce(own.input, list.input) AS input_rate,
    factor * coalesce(own.cache_read, own.input, list.cache_read) AS cache_read_rate,
    input_tokens * input_rate AS input_usd,
    cache_read_tokens * cache_read_rate AS cache_read_usd,
    factor * (
        (cache_write_tokens - cache_write_1h_tokens) * coalesce(own.cache_write, own.input, list.cache_write)
        + cache_write_1h_tokens * coalesce(own.cache_write_1h, own.cache_write, own.input, list.cache_write_1h)
    ) AS cache_write_usd,
    factor * output_tokens * coalesce(own.output, list.output) AS output_usd,
    CASE WHEN has_tokens THEN
        round(input_usd + cache_read_usd + cache_write_usd + output_usd + web_searches * coalesce(list.web_search, 0), 12)
    END AS list_price_usd,
    coalesce(reported_usd, list_price_usd) AS request_usd
FROM counted
LEFT JOIN stored.own_prices AS own USING (model)
LEFT JOIN stored.rates AS list
    ON list.model = counted.model AND list.speed = counted.speed
    -- A request without a date takes the latest price.
    AND coalesce(utc_day, DATE '9000-01-02') BETWEEN list.first_day AND list.last_day
    -- A whole run's total is no long context.
    AND if(is_total, 0, whole_input) > list.above_tokens AND if(is_total, 0, whole_input) <= list.up_to_tokens
