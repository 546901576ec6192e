-- Each covered prompt, once.
SELECT members.session_id, prompts.*
FROM stored.prompts
JOIN steps.members USING (transcript_id)
ANTI JOIN (SELECT transcript_id, id AS prompt_id FROM steps.copies WHERE kind = 'prompt') USING (transcript_id, prompt_id)
