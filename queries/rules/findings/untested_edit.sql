-- One row per session that ended green and went on editing. The subject is the first such file.
SELECT
    session_id, list(place ORDER BY place) AS places, arg_min(if(category = 'edit', target, NULL), place) AS subject,
    count(*) AS edits
FROM derived.test_events
JOIN (SELECT session_id, max(ordered_at) AS last_run_at FROM derived.last_runs GROUP BY session_id) USING (session_id)
WHERE session_id IN (SELECT session_id FROM derived.totals WHERE is_session AND ended_green)
    AND ordered_at > last_run_at AND list_has_any(changed_kinds, ['source', 'test', 'new_test'])
GROUP BY session_id
