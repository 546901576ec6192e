-- The slow runs of the programs that are slow in their repository. Any one may have waited for an approval, so most must be.
WITH runs AS (
    SELECT patterns.*, repository FROM rules.patterns JOIN questions.covered USING (session_id) WHERE cause = 'slow_command'
),

slow AS (
    SELECT repository, subject, variant FROM runs
    GROUP BY ALL
    HAVING count(seconds) >= 0.75 * sum(size) AND sum(size) >= getvariable('slow_command').runs
)

SELECT * EXCLUDE (repository) FROM runs
SEMI JOIN slow ON slow.repository IS NOT DISTINCT FROM runs.repository AND (slow.subject, slow.variant) = (runs.subject, runs.variant)
WHERE seconds IS NOT NULL AND NOT was_approved
