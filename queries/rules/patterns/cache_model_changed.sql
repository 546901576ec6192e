-- One row per request that missed the cache in this way.
SELECT session_id, transcript_id, line_number, requested_at AS happened_at, cost_usd, tokens AS size, tallies
FROM derived.cache_misses
WHERE reason = 'model_changed'
