-- What is the repository called that has the folder $1 and the top $2? One row, from the newest session in the nearest folder.
SELECT repository FROM questions.places
WHERE label = 'local' AND starts_with($1 || '/', project || '/') AND starts_with(project || '/', $2 || '/')
ORDER BY length(project) DESC, ended_at DESC NULLS LAST, session_id
LIMIT 1
