-- Which covered sessions fit what is `asked`, and were active from `first_at` up to `last_at`? An empty text asks nothing.
-- Every word of `q` must stand among a session's names. The other values must be equal.
SELECT session_id, path, all_paths
FROM questions.covered
LEFT JOIN derived.session_names USING (session_id)
CROSS JOIN (SELECT getvariable('asked') AS asked)
WHERE list_bool_and([
        contains(lower(concat_ws(' ', names, repository, project, label)), word)
        FOR word IN regexp_split_to_array(lower(asked.q), '\s+')
    ])
    AND asked.repository IN ('', repository) AND asked.project IN ('', project) AND asked.runtime IN ('', runtime)
    AND (asked.branch = '' OR list_contains(branches, asked.branch))
    AND (asked.model = '' OR session_id IN (SELECT session_id FROM derived.spend WHERE model = getvariable('asked').model))
    -- These are the sessions that a breakdown of spend counts.
    AND (asked.spend = '' OR session_id IN (SELECT session_id FROM derived.spend))
    AND (getvariable('first_at') IS NULL OR ended_at >= getvariable('first_at'))
    AND (getvariable('last_at') IS NULL OR started_at < getvariable('last_at'))
