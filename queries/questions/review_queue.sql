-- Which sessions should be reviewed next? Up to 20 that are not `closed`: the newest flagged ones, and at least five
-- others, since ratings of flagged sessions alone could never show what the findings miss.
WITH waiting AS (
    SELECT * FROM questions.judged
    WHERE is_session AND session_id NOT IN (SELECT unnest(getvariable('closed')::VARCHAR[]))
),

flagged AS (
    SELECT * FROM waiting WHERE problems + warnings > 0 ORDER BY ended_at DESC NULLS LAST, session_id LIMIT 15
),

-- Drawn from those recent enough to be remembered. The hash keeps the draw the same from one visit to the next.
others AS (
    SELECT * FROM (SELECT * FROM waiting WHERE problems + warnings = 0 ORDER BY ended_at DESC NULLS LAST, session_id LIMIT 50)
    QUALIFY row_number() OVER (ORDER BY md5(session_id)) <= 20 - (SELECT count(*) FROM flagged)
)

SELECT * FROM (SELECT * FROM flagged UNION ALL SELECT * FROM others)
ORDER BY problems + warnings = 0, ended_at DESC NULLS LAST, session_id
