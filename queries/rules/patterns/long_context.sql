-- One row per agent whose context grew long, at the first such request.
SELECT
    session_id, transcript_id, min(line_number) AS line_number, min(requested_at) AS happened_at,
    sum(list_price_usd) AS cost_usd, max(whole_input) AS tokens
FROM base.own_requests
WHERE has_context AND whole_input > getvariable('long_context').tokens
GROUP BY ALL
