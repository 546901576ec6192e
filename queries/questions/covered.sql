-- The sessions that pass the filters. One row each.
--   ...  the columns of `questions.places`
SELECT * FROM questions.places
WHERE is_under_roots(all_paths)
    AND (getvariable('since') IS NULL OR ended_at >= getvariable('since'))
    AND (getvariable('until') IS NULL OR started_at < getvariable('until'))
    AND passes_filters(places)
