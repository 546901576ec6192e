-- One row per session that went green by editing existing tests alone. The subject is the first of those files.
WITH events AS (
    SELECT
        *,
        if(category = 'edit', target, NULL) AS file,
        -- A test that the session wrote itself is not an existing one.
        file IS NOT NULL AND bool_or(list_contains(changed_kinds, 'new_test')) OVER (PARTITION BY session_id, file) AS is_own_test,
        max(place) FILTER (test_outcome = 'failed') OVER (PARTITION BY session_id) AS last_red
    FROM derived.test_events
),

since_red AS (
    SELECT *, min(place) FILTER (test_outcome = 'passed' AND place <> last_red) OVER (PARTITION BY session_id) AS recovery
    FROM events
    WHERE place = last_red OR ordered_at > last_red.ordered_at
)

SELECT
    session_id, list(place ORDER BY place) FILTER (len(changed_kinds) > 0 OR test_outcome <> 'unknown') AS places,
    arg_min(file, place) FILTER (is_edit) AS subject
FROM since_red
WHERE ordered_at <= recovery.ordered_at
GROUP BY session_id
HAVING bool_or(place = last_red AND tests_started)
    AND bool_and(changed_kinds = ['test'] AND NOT is_own_test) FILTER (is_edit AND place <> last_red)
