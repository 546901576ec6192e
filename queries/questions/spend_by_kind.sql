-- `questions.spend`, with each row split by what was paid for. The parts of a row add up to it, in every figure.
--   ...   the columns of `questions.spend`. Requests and lines are counted with the output
--   kind  `uncached input`, `cache writes`, `cache reads`, `output`, or `other`: searches, and what the runtime's own
--         figures hold beyond list prices
WITH split AS (
    SELECT spend.* REPLACE (
        part AS kind,
        if(part = 'output', lines, NULL) AS lines,
        if(part = 'output', requests, 0) AS requests,
        if(part = 'output', unpriced_requests, 0) AS unpriced_requests,
        if(part = 'uncached input', input_tokens, 0) AS input_tokens,
        if(part = 'cache writes', cache_write_tokens, 0) AS cache_write_tokens,
        if(part = 'cache reads', cache_read_tokens, 0) AS cache_read_tokens,
        if(part = 'output', output_tokens, 0) AS output_tokens,
        CASE part
            WHEN 'uncached input' THEN input_usd
            WHEN 'cache writes' THEN cache_write_usd
            WHEN 'cache reads' THEN cache_read_usd
            WHEN 'output' THEN output_usd
            ELSE cost_usd - coalesce(input_usd + cache_write_usd + cache_read_usd + output_usd, 0)
        END AS cost_usd
    )
    FROM questions.spend, (VALUES ('uncached input'), ('cache writes'), ('cache reads'), ('output'), ('other')) AS kinds (part)
)

SELECT * FROM split
WHERE requests + input_tokens + cache_write_tokens + cache_read_tokens > 0 OR abs(cost_usd) >= 1e-9 OR lines > 0
