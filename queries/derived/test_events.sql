-- The test runs, and the edits that could change their verdicts, of the sessions that ran tests. One row per call.
--   ...           some columns of `base.own_calls`
--   is_edit       whether it changed something that a test may depend on
--   edits_so_far  such edits in the session up to and including this call, by any agent
SELECT
    session_id, transcript_id, place, ordered_at, target, category, action, changed_kinds,
    test_outcome, tests_started, test_failures, failed_tests,
    -- A test run that saves its own output has edited nothing.
    coalesce(len(changed_kinds) > 0 AND (test_outcome IS NULL OR changed_kinds <> ['other']), false) AS is_edit,
    count(*) FILTER (is_edit) OVER (PARTITION BY session_id ORDER BY ordered_at) AS edits_so_far
FROM base.own_calls
SEMI JOIN derived.last_runs USING (session_id)
WHERE test_outcome IS NOT NULL OR changed IS NOT NULL
