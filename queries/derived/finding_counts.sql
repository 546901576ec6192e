-- How many findings has each session, and each agent? One row for each that has any.
--   transcript_id  as in `derived.totals`
--   is_session     as there
--   session_id     the session
--   problem_loops  loops that are problems
--   problems       the kind of each finding that is a problem
--   warnings       of each that is a warning
--   notes          of each that is a note
SELECT
    coalesce(found.transcript_id, session_id) AS transcript_id,
    found.transcript_id IS NULL AS is_session,
    session_id,
    count(*) FILTER (kind = 'loop' AND severity = 'problem') AS problem_loops,
    list_sort(list(kind) FILTER (severity = 'problem')) AS problems,
    list_sort(list(kind) FILTER (severity = 'warning')) AS warnings,
    list_sort(list(kind) FILTER (severity = 'note')) AS notes
FROM derived.finding_spans AS found
GROUP BY GROUPING SETS ((session_id), (session_id, found.transcript_id))
