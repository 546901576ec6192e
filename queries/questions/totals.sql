-- The totals of the covered sessions and of their agents, with where they took place.
--   ...          the columns of `derived.totals` and of `sessions`
--   branches     as in `questions.places`
--   file_exists  as in `transcripts`
SELECT totals.*, project, repository, label, branches, if(is_session, covered.path, files.path) AS path, file_exists
FROM derived.totals
JOIN questions.covered USING (session_id)
LEFT JOIN questions.files ON files.transcript_id = totals.transcript_id AND after_line = -1
