-- Each prompt, once.
--   session_id  the session
--   ...         the columns of `stored.prompts`
SELECT transcripts.session_id, prompts.*
FROM stored.prompts
JOIN base.transcripts USING (transcript_id)
ANTI JOIN (SELECT transcript_id, id AS prompt_id FROM base.duplicate_rows WHERE kind = 'prompt') USING (transcript_id, prompt_id)
