-- What the runtime recorded of the main agent's first context. One row per session that has any such record.
--   session_id  the session
--   parts       each one's name, and its tokens at four bytes each; the largest first
WITH sizes AS (
    SELECT session_id, detail AS name, (sum(amount) // 4)::DOUBLE AS tokens
    FROM base.own_events
    JOIN (SELECT transcript_id, min(first_line) AS first_line FROM derived.charges GROUP BY transcript_id) USING (transcript_id)
    SEMI JOIN (SELECT transcript_id FROM base.transcripts WHERE parent_id IS NULL) USING (transcript_id)
    WHERE kind = 'listing' AND line_number < first_line
    GROUP BY ALL
)

SELECT session_id, list({name: name, amount: tokens} ORDER BY tokens DESC, name) AS parts FROM sizes GROUP BY session_id
