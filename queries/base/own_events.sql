-- Each event, once.
--   session_id  the session
--   ...         the columns of `stored.events`
SELECT transcripts.session_id, events.*
FROM stored.events
JOIN base.transcripts USING (transcript_id)
ANTI JOIN (SELECT transcript_id, id AS event_id FROM base.duplicate_rows WHERE kind = 'event') USING (transcript_id, event_id)
