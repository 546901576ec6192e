-- Which streaks of failures do the calls `call_ids` of the agent `transcript_id` belong to? One row per episode.
-- Uses: steps.attempts, steps.failed_edits, steps.failed_fixes
WITH episodes AS (
    -- A loop spans every attempt at its action, while an episode ends with the first that does not fail.
    SELECT
        transcript_id, 'stuck' AS kind, coalesce(min(command), min(target)) AS subject,
        getvariable('loop_threshold') AS count, list(call_id ORDER BY attempt) AS call_ids,
        -- Something may have changed since it was stuck.
        min(attempt) FILTER (list_contains(getvariable('call_ids'), call_id)) <= max(attempt) FILTER (ends_stuck_run)
            AS is_current
    FROM steps.attempts
    WHERE has_failed
    GROUP BY transcript_id, action, burst, attempt - failures_so_far
    HAVING bool_or(ends_stuck_run)
    UNION ALL BY NAME
    SELECT transcript_id, 'failed_fixes' AS kind, program AS subject, rounds AS count, call_ids, true AS is_current,
        is_one_test, is_steady
    FROM steps.failed_fixes
    UNION ALL BY NAME
    SELECT transcript_id, 'failed_edits' AS kind, file AS subject, len(call_ids) AS count, call_ids, true AS is_current
    FROM steps.failed_edits
)

SELECT * EXCLUDE (transcript_id)
FROM episodes
WHERE transcript_id = getvariable('transcript_id') AND list_has_any(call_ids, getvariable('call_ids'))
ORDER BY list_position(['stuck', 'failed_fixes', 'failed_edits'], kind), subject
