-- The runs of the programs that are slow in their repository. Any one may have waited for an approval, so most must be.
WITH runs AS (
    SELECT patterns.*, repository FROM rules.patterns JOIN questions.covered USING (session_id) WHERE cause = 'slow_command'
),

slow AS (
    SELECT repository, subject, variant FROM runs
    GROUP BY ALL
    HAVING quantile_cont(coalesce(seconds, 0), 0.25) >= getvariable('slow_command').seconds
        AND count(*) >= getvariable('slow_command').runs
)

SELECT * EXCLUDE (repository) FROM runs
SEMI JOIN slow ON slow.repository IS NOT DISTINCT FROM runs.repository AND (slow.subject, slow.variant) = (runs.subject, runs.variant)
WHERE NOT was_approved
