-- What can a session be searched by? One row per session.
--   session_id  the session
--   names       its ids, places, runtime, models, branches, pull requests, tools, programs, edited files, causes and subjects, in lower case
-- Uses: steps.own_calls, steps.scoped_transcripts, steps.spend
SELECT session_id, lower(string_agg(DISTINCT name, ' ')) AS names
FROM (
    SELECT session_id, concat_ws(' ', transcript_id, repository, project, label, runtime, runtime_version, pull_requests) AS name
    FROM steps.scoped_transcripts
    UNION ALL
    SELECT session_id, concat_ws(' ', model, branch) FROM steps.spend
    UNION ALL
    SELECT session_id, concat_ws(' ', tool, target, cause, subject, printed_subject, other_subjects) FROM steps.own_calls
)
GROUP BY session_id
