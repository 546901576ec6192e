-- Each agent's last test run. One row per transcript that ran tests.
--   ...      some columns of `base.own_calls`
--   outcome  its verdict; `unknown` for a git hook's red run once the same step has gone through that hook
WITH events AS MATERIALIZED (
    SELECT
        session_id, transcript_id, place, ordered_at, target, status, cause, test_outcome, git_step,
        via_git_hook, tests_started
    FROM base.own_calls
    WHERE test_outcome IS NOT NULL OR git_step IS NOT NULL
),

runs AS (
    SELECT * FROM events WHERE test_outcome IS NOT NULL
    QUALIFY row_number() OVER (PARTITION BY transcript_id ORDER BY ordered_at DESC) = 1
),

-- A hook often prints nothing when its tests pass.
passed_steps AS (
    SELECT session_id, git_step, max(ordered_at) AS passed_at
    FROM (
        SELECT session_id, ordered_at, unnest(string_split(git_step, ',')) AS git_step
        FROM events
        WHERE status = 'ok' AND cause IS NULL AND test_outcome IS NULL
    )
    GROUP BY session_id, git_step
)

SELECT runs.*, if(test_outcome = 'failed' AND via_git_hook AND passed_at > ordered_at, 'unknown', test_outcome) AS outcome
FROM runs
LEFT JOIN passed_steps USING (session_id, git_step)
