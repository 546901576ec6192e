-- The openings that are heavy, or well above those of the repository's first sessions.
WITH numbered AS (
    SELECT
        patterns.*, repository, runtime,
        row_number() OVER (PARTITION BY repository, runtime ORDER BY happened_at, transcript_id)
            <= getvariable('opening_context').first_sessions AS is_early
    FROM rules.patterns
    JOIN questions.covered USING (session_id)
    WHERE cause = 'opening_context'
)

SELECT * EXCLUDE (repository, runtime, is_early) FROM numbered
QUALIFY variant = 'heavy' OR (
    NOT is_early AND size >= getvariable('opening_context').margin_tokens
        + getvariable('opening_context').growth * median(size) FILTER (is_early) OVER (PARTITION BY repository, runtime)
)
