-- Each call, once.
--   session_id     the session
--   agent_number   stands for its transcript, since numbers sort several times faster than text
--   ...            the columns of `stored.calls`
--   has_failed     whether its status or its test verdict is failed
--   changed_kinds  the kinds of file that it changed, without those that no test depends on
--   place          what identifies it, and where and when it stands. Places sort in the order of the work
WITH calls AS (
    SELECT * FROM stored.calls
    ANTI JOIN (
        SELECT transcript_id, id AS call_id, origin FROM base.duplicate_rows WHERE kind = 'call'
        UNION ALL
        SELECT transcript_id, call_id, origin FROM base.completed_calls
    ) USING (transcript_id, call_id, origin)
    UNION ALL
    SELECT * FROM base.completed_calls
)

SELECT
    transcripts.session_id,
    transcripts.rank AS agent_number,
    calls.*,
    status = 'failed' OR test_outcome IS NOT DISTINCT FROM 'failed' AS has_failed,
    -- Notes, logs and temporary files cannot turn a test red or green.
    list_filter(string_split(changed, ','), lambda kind: kind NOT IN ('docs', 'scratch')) AS changed_kinds,
    struct_pack(ordered_at, transcript_id, line_number, called_at, call_id, origin) AS place
FROM calls
JOIN base.transcripts USING (transcript_id)
