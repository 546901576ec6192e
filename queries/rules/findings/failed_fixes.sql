-- One row per streak of an agent's red runs in which some test stayed red.
--   subject      the program that ran the tests most often
--   rounds       the most rounds of edits after which one test was red again
--   is_one_test  false where no test's name could be read, and the suite stands in for it
--   is_steady    whether that test was seen red in each of those rounds. If not, it may have passed in between
WITH runs AS (
    SELECT
        *,
        test_outcome = 'failed' AS is_red,
        -- After a red run of the same code, another command's green run was one of other tests.
        NOT is_red AND (
            NOT bool_or(is_red) OVER (PARTITION BY transcript_id, edits_so_far ORDER BY ordered_at)
            OR (action IS NOT NULL AND bool_or(is_red) OVER (PARTITION BY transcript_id, edits_so_far, action))
        ) AS ends_streak
    FROM derived.test_events
    -- The first reader rules could not tell progress, or a run that never started.
    SEMI JOIN (SELECT transcript_id FROM base.transcripts WHERE is_detailed) USING (transcript_id)
    WHERE test_outcome = 'passed' OR (test_outcome = 'failed' AND tests_started IS NOT FALSE)
),

reds AS (
    SELECT *, count(*) FILTER (ends_streak) OVER (PARTITION BY transcript_id ORDER BY ordered_at) AS streak
    FROM runs
    QUALIFY is_red
),

-- A round is one or more edits and the red run after them.
rounds AS (
    SELECT
        *,
        dense_rank() OVER (PARTITION BY transcript_id, streak ORDER BY edits_so_far) AS round,
        count(failed_tests) OVER (PARTITION BY transcript_id, streak) > 0 AS is_one_test,
        edits_so_far > lag(edits_so_far) OVER in_order AND test_failures < lag(test_failures) OVER in_order AS has_fewer
    FROM reds
    WINDOW in_order AS (PARTITION BY transcript_id, streak ORDER BY ordered_at)
),

failures AS (
    SELECT
        *,
        count(*) FILTER (has_fewer) OVER (PARTITION BY transcript_id, streak ORDER BY ordered_at) AS gains_so_far,
        if(is_one_test, string_split(failed_tests, ','), ['suite']) AS tests
    FROM rounds
),

stubborn AS (
    SELECT
        *,
        max(round) OVER tries - min(round) OVER tries AS rounds,
        count(DISTINCT round) OVER tries > rounds AS is_steady,
        max(gains_so_far) OVER tries - min(gains_so_far) OVER tries AS gains
    FROM (SELECT *, unnest(tests) AS test FROM failures)
    WINDOW tries AS (PARTITION BY transcript_id, streak, test)
    QUALIFY if(
        is_one_test,
        rounds >= getvariable('failed_fixes').rounds AND 2 * gains <= rounds,
        -- The first red run also ends a round if an edit came before it.
        rounds + (min(edits_so_far) OVER tries > 0)::INTEGER >= getvariable('failed_fixes').suite_rounds AND gains = 0
    )
)

SELECT
    session_id, list_sort(list(DISTINCT place)) AS places, mode(target ORDER BY target) AS subject, max(rounds) AS rounds,
    is_one_test, arg_max(is_steady, (rounds, is_steady)) AS is_steady
FROM stubborn
GROUP BY session_id, transcript_id, streak, is_one_test
