-- Which streaks of failures do the calls `call_ids` of the agent `transcript_id` belong to? One row per streak.
SELECT kind, [place.call_id FOR place IN places] AS call_ids, coalesce((facts ->> 'is_current')::BOOLEAN, true) AS is_current, facts
FROM live.findings
WHERE places[1].transcript_id = getvariable('transcript_id') AND list_has_any(call_ids, getvariable('call_ids'))
ORDER BY position, facts ->> 'subject'
