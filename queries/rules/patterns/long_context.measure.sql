-- The main agent's cost per request. One row per session that came at least halfway to the limit.
SELECT session_id, sum(list_price_usd) / sum(requests) AS usd_per_request
FROM derived.charges
SEMI JOIN (SELECT transcript_id FROM base.transcripts WHERE parent_id IS NULL) USING (transcript_id)
GROUP BY session_id
HAVING 2 * max(peak_context) >= getvariable('long_context').tokens AND usd_per_request > 0
