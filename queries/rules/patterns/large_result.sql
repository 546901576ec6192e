-- One row per large result that was carried for long.
SELECT
    session_id, transcript_id, line_number, called_at AS happened_at, if(program IS NULL, 'tool', 'command') AS variant,
    coalesce(program, tool) AS subject, cost_usd, result_bytes // 4 AS size, subject AS activity
FROM derived.carried_results
WHERE result_bytes >= getvariable('large_result').bytes AND later_requests >= getvariable('large_result').requests
