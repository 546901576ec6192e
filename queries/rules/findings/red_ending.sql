-- One row per session that ended red.
WITH before_edits AS (
    SELECT
        session_id,
        arg_max(test_outcome, place) FILTER (test_outcome <> 'unknown' AND edits_so_far = 0) AS outcome_before,
        if(bool_or(is_edit), coalesce(outcome_before, 'unknown'), 'unedited') AS before
    FROM derived.test_events
    GROUP BY session_id
)

SELECT
    session_id, [place] AS places, if(via_git_hook, 'git', target) AS subject, if(via_git_hook, git_step, NULL) AS hook_of,
    tests_started AS started, if(is_friction(cause) AND cause <> 'other', cause, NULL) AS cause, before
FROM derived.last_runs
JOIN before_edits USING (session_id)
WHERE session_id IN (SELECT session_id FROM derived.totals WHERE is_session AND NOT ended_green)
QUALIFY row_number() OVER (PARTITION BY session_id ORDER BY place DESC) = 1
