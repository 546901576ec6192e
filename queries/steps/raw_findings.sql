-- The findings, before their spans are priced and timed.
--   ...  the columns of `findings`, without `path`, `cost_usd` and `seconds`
-- Uses: steps.attempts, steps.failed_edits, steps.failed_fixes, steps.repeats, steps.session_findings
WITH warnings AS (
    SELECT
        session_id, transcript_id, line_number, last_line, started_at, call_ids, 'failed_fixes' AS kind, program AS subject,
        printf(
            '%s %s after %d rounds of edits{}',
            if(is_one_test, 'The same test was', 'The tests were'), if(is_steady, 'still red', 'red again'), rounds
        ) AS wording,
        coalesce(' (' || program || ')', '') AS named,
        '' AS unnamed
    FROM steps.failed_fixes
    UNION ALL
    SELECT
        session_id, transcript_id, line_number, last_line, started_at, call_ids, 'failed_edits', file,
        printf('%d edits in a row failed to apply to {}', len(call_ids)), coalesce(file, 'one file'), 'one file'
    FROM steps.failed_edits
),

failing_loops AS (
    SELECT transcript_id, repeats.line_number, last_line, list(call_id) AS call_ids
    FROM steps.repeats
    JOIN steps.attempts USING (transcript_id, action, burst)
    WHERE severity = 'problem'
    GROUP BY ALL
),

worded AS (
    SELECT
        session_id, kind, severity, first.transcript_id, first.line_number, first.called_at AS started_at,
        last.line_number AS last_line, subject, wording, coalesce(' (' || subject || ')', '') AS named, '' AS unnamed
    FROM steps.session_findings
    UNION ALL BY NAME
    -- One span gives one finding. A loop that has some of a warning's calls and spans half of it is the more severe one.
    SELECT * EXCLUDE (call_ids), 'warning' AS severity
    FROM warnings AS warning
    ANTI JOIN failing_loops AS loop
        ON loop.transcript_id = warning.transcript_id AND list_has_any(loop.call_ids, warning.call_ids)
        AND 2 * (least(loop.last_line, warning.last_line) - greatest(loop.line_number, warning.line_number))
            >= warning.last_line - warning.line_number
    UNION ALL BY NAME
    SELECT
        session_id, 'loop' AS kind, severity, transcript_id, line_number, started_at, last_line, signature AS subject,
        CASE repeats.kind
            WHEN 'stuck' THEN printf('Stuck: {} failed %d of %d times, repeatedly with nothing changed', failures, count)
            WHEN 'failing' THEN printf('Failing: {} failed all %d times', count)
            ELSE printf('Redundant: {} ran %d times, repeatedly with nothing changed', count)
        END AS wording,
        tool AS named,
        'one action' AS unnamed,
        if(signature = tool, '', ': ' || signature) AS appended
    FROM steps.repeats
    WHERE severity IS NOT NULL
)

SELECT
    session_id, kind, severity, replace(wording, '{}', named) || coalesce(appended, '') AS message, transcript_id,
    line_number, started_at AS occurred_at, subject, replace(wording, '{}', unnamed) AS summary, last_line
FROM worded
