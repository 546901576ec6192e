-- What was asked of the models? One row per request, counted once however many lines or files hold it.
--   session_id             the session
--   transcript_id          the agent that made it
--   request_id             the response's id
--   requested_at           when
--   model                  as recorded
--   speed                  `standard`, or a tier with its own prices, such as `fast`
--   input_tokens           uncached input
--   output_tokens          output, reasoning included
--   cache_read_tokens      input read from the cache
--   cache_write_tokens     input written to the cache
--   cache_write_1h_tokens  the part of those writes kept for an hour
--   list_price_usd         at the list price of its day; null if the model has none
--   branch                 the git branch that it was made on; null if none
--   context_tokens         its input, cache reads and cache writes; null if they are known only for the whole run
--   cache_miss_tokens      context that the agent's previous request had, and this one did not read from the cache
--   cache_miss_usd         what those tokens cost above a cache read; part of the price, not an addition
--   cache_miss_reason      `model_changed`, `expired` or `prefix_changed`; null without a miss
--   is_total               whether the row holds a run's tokens that its file does not give request by request
--   cache_miss_detail      the reason that the runtime recorded for a miss, such as `tools_changed`; else null
SELECT
    request.session_id, transcript_id, request_id, request.requested_at, model, speed,
    input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cache_write_1h_tokens, list_price_usd,
    branch, if(is_total OR (whole_input = 0 AND output_tokens > 0), NULL, whole_input) AS context_tokens,
    coalesce(miss.tokens, if(is_detailed, 0, NULL)) AS cache_miss_tokens,
    if(cache_miss_tokens = 0, 0, round(miss.cost_usd, 12)) AS cache_miss_usd, miss.reason AS cache_miss_reason,
    coalesce(is_total, false) AS is_total, miss.detail AS cache_miss_detail
FROM base.own_requests AS request
SEMI JOIN questions.covered USING (session_id)
JOIN (SELECT transcript_id, is_detailed FROM base.transcripts) USING (transcript_id)
LEFT JOIN derived.cache_misses AS miss USING (transcript_id, request_id, origin)
