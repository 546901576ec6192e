-- Whose changed lines are known to be incomplete? One row per agent with a call or a file that does not record them.
--   session_id     the session
--   transcript_id  the agent
SELECT session_id, transcript_id FROM base.own_calls WHERE lacks_lines
UNION
SELECT session_id, transcript_id FROM base.transcripts WHERE contains(unrecorded, 'lines')
