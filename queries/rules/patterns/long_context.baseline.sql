-- All rows, and whether their repository would save enough to be told.
WITH spend AS (
    SELECT session_id, repository, sum(sum(cost_usd)) OVER (PARTITION BY repository) AS usd
    FROM derived.charges JOIN questions.covered USING (session_id)
    GROUP BY session_id, repository
)

SELECT
    patterns.*,
    coalesce(sum(tallies[1].amount) OVER (PARTITION BY repository) >= greatest(3, usd * getvariable('long_context').percent / 100), false)
        AS is_listed
FROM rules.patterns JOIN spend USING (session_id)
WHERE cause = 'long_context'
