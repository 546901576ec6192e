-- The listings that no session of their repository used. Where a server has a plugin's name, only the plugin counts.
SELECT
    patterns.*,
    count(DISTINCT session_id) OVER alike >= getvariable('unused_plugin').sessions AND bool_and(size IS NOT NULL) OVER alike AS is_listed
FROM rules.patterns JOIN questions.covered USING (session_id)
WHERE cause = 'unused_plugin'
WINDOW alike AS (PARTITION BY repository, subject)
QUALIFY size IS NOT NULL AND variant = min(variant) OVER alike
