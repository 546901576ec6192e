-- `questions.totals` with a count of the findings: what lists, reports, comparisons and reviews work from.
--   ...            the columns of `questions.totals`
--   problem_loops  loops that are problems
--   problems       findings that are problems
--   warnings       findings that are warnings
--   problem_kinds  the kinds of those problems
--   warning_kinds  the kinds of those warnings
--   note_kinds     the kinds of its notes
SELECT
    totals.*,
    coalesce(problem_loops, 0) AS problem_loops,
    coalesce(len(found.problems), 0) AS problems,
    coalesce(len(found.warnings), 0) AS warnings,
    distinct_names(found.problems) AS problem_kinds,
    distinct_names(found.warnings) AS warning_kinds,
    distinct_names(found.notes) AS note_kinds
FROM questions.totals
LEFT JOIN derived.finding_counts AS found USING (session_id, transcript_id, is_session)
