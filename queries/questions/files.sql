-- In which file does a line of a transcript lie? One row per transcript, and one more for each file of a transcript that
-- lies in several. Stored lines are numbered on through those. Of a file's copies, one that still exists is chosen.
--   transcript_id  the transcript
--   after_line     the row is for the stored lines after this one; -1 in the row for the transcript as a whole
--   lines_before   the lines of its earlier files
--   path           the file; null if the transcript was imported
--   file_exists    whether it existed at the last ingest
SELECT
    transcript_id, -1 AS after_line, 0 AS lines_before,
    first(path ORDER BY present DESC, files.form NULLS FIRST, files.size_bytes DESC, path) AS path,
    bool_or(present) AS file_exists
FROM stored.transcripts
LEFT JOIN stored.files USING (transcript_id)
GROUP BY transcript_id
UNION ALL
SELECT transcript_id, lines_before, lines_before, first(path ORDER BY present DESC, size_bytes DESC, path), bool_or(present)
FROM stored.files
WHERE lines_before IS NOT NULL
GROUP BY transcript_id, lines_before
