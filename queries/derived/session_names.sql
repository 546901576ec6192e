-- What can a session be searched by? One row per session.
--   session_id  the session
--   names       its ids, runtime, models, branches, pull requests, tools, programs, edited files, causes and subjects
SELECT session_id, string_agg(DISTINCT name, ' ' ORDER BY name) AS names
FROM (
    SELECT session_id, concat_ws(' ', transcript_id, runtime, runtime_version, pull_requests) AS name FROM base.transcripts
    UNION ALL
    SELECT session_id, concat_ws(' ', model, branch) FROM derived.charges
    UNION ALL
    SELECT session_id, concat_ws(' ', tool, target, cause, subject, printed_subject, other_subjects) FROM base.own_calls
)
GROUP BY session_id
