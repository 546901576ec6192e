-- Each covered call, once.
SELECT
    members.session_id,
    calls.*,
    -- Notes, logs and temporary files cannot turn a test red or green.
    list_filter(string_split(changed, ','), lambda kind: kind NOT IN ('docs', 'scratch')) AS changed_kinds
FROM stored.calls
JOIN steps.members USING (transcript_id)
ANTI JOIN (SELECT transcript_id, id AS call_id, origin FROM steps.copies WHERE kind = 'call')
    USING (transcript_id, call_id, origin)
