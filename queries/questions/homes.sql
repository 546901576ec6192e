-- What is a repository known by, whatever it is called? One row per repository.
--   repository  its name
--   home        the folder of its first session here; with its name, if an older repository began in that folder too
WITH firsts AS (
    SELECT repository, first(project ORDER BY label <> 'local', started_at, session_id) AS folder, min(started_at) AS first_at
    FROM questions.places
    GROUP BY repository
)

SELECT
    repository,
    concat(folder, if(row_number() OVER (PARTITION BY folder ORDER BY first_at, repository) > 1, ' ' || repository, '')) AS home
FROM firsts
