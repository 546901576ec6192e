-- Each covered call, once.
--   session_id     the session
--   agent_number   stands for its transcript, since numbers sort several times faster than text
--   ...            the columns of `stored.calls`
--   has_failed     whether its status or its test verdict is failed
--   changed_kinds  the kinds of file that it changed, without those that no test depends on
-- Uses: steps.completed_calls, steps.duplicate_rows, steps.scoped_transcripts, stored.calls
WITH calls AS (
    SELECT * FROM stored.calls
    ANTI JOIN (
        SELECT transcript_id, id AS call_id, origin FROM steps.duplicate_rows WHERE kind = 'call'
        UNION ALL
        SELECT transcript_id, call_id, origin FROM steps.completed_calls
    ) USING (transcript_id, call_id, origin)
    UNION ALL
    SELECT * FROM steps.completed_calls
)

SELECT
    scoped_transcripts.session_id,
    scoped_transcripts.rank AS agent_number,
    calls.*,
    status = 'failed' OR test_outcome IS NOT DISTINCT FROM 'failed' AS has_failed,
    -- Notes, logs and temporary files cannot turn a test red or green.
    list_filter(string_split(changed, ','), lambda kind: kind NOT IN ('docs', 'scratch')) AS changed_kinds
FROM calls
JOIN steps.scoped_transcripts USING (transcript_id)
