-- `steps.totals` with a count of the findings: what lists, reports, comparisons and reviews work from.
-- One row per transcript, and one with `is_session` per session.
--   ...            the columns of `steps.totals`, with the session's id as a session's `transcript_id`
--   is_session     whether the row is a whole session
--   problems       findings that are problems
--   notes          findings that are notes
--   problem_loops  loops that are problems
--   problem_kinds  the kinds of those problems
--   note_kinds     the kinds of those notes
--   warnings       findings that are warnings
--   warning_kinds  the kinds of those warnings
-- Uses: steps.raw_findings, steps.totals
WITH counted AS (
    SELECT
        session_id,
        transcript_id,
        count(*) FILTER (severity = 'problem') AS problems,
        count(*) FILTER (severity = 'note') AS notes,
        count(*) FILTER (kind = 'loop' AND severity = 'problem') AS problem_loops,
        list_sort(list_distinct(list(kind) FILTER (severity = 'problem'))) AS problem_kinds,
        list_sort(list_distinct(list(kind) FILTER (severity = 'note'))) AS note_kinds,
        count(*) FILTER (severity = 'warning') AS warnings,
        list_sort(list_distinct(list(kind) FILTER (severity = 'warning'))) AS warning_kinds
    FROM steps.raw_findings
    GROUP BY GROUPING SETS ((session_id), (session_id, transcript_id))
)

SELECT
    totals.* REPLACE (coalesce(totals.transcript_id, totals.session_id) AS transcript_id),
    totals.transcript_id IS NULL AS is_session,
    coalesce(problems, 0) AS problems,
    coalesce(notes, 0) AS notes,
    coalesce(problem_loops, 0) AS problem_loops,
    coalesce(problem_kinds, []) AS problem_kinds,
    coalesce(note_kinds, []) AS note_kinds,
    coalesce(warnings, 0) AS warnings,
    coalesce(warning_kinds, []) AS warning_kinds
FROM steps.totals
LEFT JOIN counted
    ON counted.session_id = totals.session_id AND counted.transcript_id IS NOT DISTINCT FROM totals.transcript_id
