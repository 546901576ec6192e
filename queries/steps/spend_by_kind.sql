-- `steps.spend`, with each row split by what was paid for. The parts of a row add up to it, in every figure.
--   ...   some columns of `steps.spend`. Requests are counted with their output
--   kind  `uncached input`, `cache writes`, `cache reads`, `output`, or `other`: searches, and what the runtime's own
--         figures hold beyond list prices
-- Uses: steps.spend
WITH split AS (
    SELECT
        session_id, transcript_id, charged_at, is_lower_bound, kind,
        if(kind = 'output', requests, 0) AS requests,
        if(kind = 'output', unpriced_requests, 0) AS unpriced_requests,
        if(kind = 'uncached input', input_tokens, 0) AS input_tokens,
        if(kind = 'cache writes', cache_write_tokens, 0) AS cache_write_tokens,
        if(kind = 'cache reads', cache_read_tokens, 0) AS cache_read_tokens,
        if(kind = 'output', output_tokens, 0) AS output_tokens,
        CASE kind
            WHEN 'uncached input' THEN input_usd
            WHEN 'cache writes' THEN cache_write_usd
            WHEN 'cache reads' THEN cache_read_usd
            WHEN 'output' THEN output_usd
            ELSE spend.cost_usd - coalesce(input_usd + cache_write_usd + cache_read_usd + output_usd, 0)
        END AS cost_usd
    FROM steps.spend, (VALUES ('uncached input'), ('cache writes'), ('cache reads'), ('output'), ('other')) AS kinds (kind)
)

SELECT * FROM split
WHERE requests + input_tokens + cache_write_tokens + cache_read_tokens > 0 OR abs(cost_usd) >= 1e-9
