-- A loop spans every attempt at its action, while the streak that an agent is told of ends with the first that does not
-- fail. `call_ids` are the calls that it has just made.
SELECT
    session_id, list(place ORDER BY attempt) AS places, coalesce(min(command), min(target)) AS subject,
    getvariable('loop_threshold') AS count,
    -- Something may have changed since it was stuck.
    min(attempt) FILTER (list_contains(getvariable('call_ids'), call_id)) <= max(attempt) FILTER (ends_stuck_run) AS is_current
FROM derived.attempts
WHERE has_failed
GROUP BY session_id, transcript_id, action, burst, attempt - failures_so_far
HAVING bool_or(ends_stuck_run)
