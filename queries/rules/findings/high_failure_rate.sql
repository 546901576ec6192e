-- One row per session in which too many calls failed.
SELECT session_id, list(place ORDER BY place) AS places, failed_calls, finished_calls
FROM derived.totals
JOIN (SELECT session_id, place FROM base.own_calls WHERE status = 'failed') USING (session_id)
WHERE is_session AND failure_rate > getvariable('failure_rate') AND finished_calls >= getvariable('failure_rate_min_calls')
GROUP BY ALL
