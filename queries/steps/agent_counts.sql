-- What each agent adds to the corpus table. One row per transcript.
--   session_id     the session
--   is_main        whether it is the top-level agent
--   transcripts    always 1
--   with_calls     1 if it made a call
--   ...            its counts of calls, as in `transcripts`
--   with_loop      1 if it has a loop that is a problem
--   ended_green    1 if its last test run passed
--   ended_red      1 if that failed
--   ended_unknown  1 if that has no verdict
--   loops          its loops that are problems
--   problems       its findings that are problems
--   notes          its findings that are notes
--   warnings       its findings that are warnings
-- Uses: steps.totals_with_findings
SELECT
    session_id,
    role = 'main' AS is_main,
    1 AS transcripts,
    (tool_calls > 0)::INTEGER AS with_calls,
    tool_calls,
    finished_calls,
    failed_calls,
    refused_calls,
    unknown_calls,
    (problem_loops > 0)::INTEGER AS with_loop,
    (ended_green IS TRUE)::INTEGER AS ended_green,
    (ended_green IS FALSE)::INTEGER AS ended_red,
    (test_runs > 0 AND ended_green IS NULL)::INTEGER AS ended_unknown,
    problem_loops AS loops,
    problems,
    notes,
    warnings
FROM steps.totals_with_findings
WHERE NOT is_session
