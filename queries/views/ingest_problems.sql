-- What could not be read? One row per skipped file or line, among the files that still exist.
--   path         the file
--   line_number  the line; null for a whole file
--   reason       why; never the content
--   is_unread    whether the file, or all the rest of it, could not be read, so that a gate cannot pass
SELECT path, line_number, reason, coalesce(is_unread, false) AS is_unread
FROM stored.problems
WHERE is_under_roots([path])
ORDER BY path, line_number, reason
