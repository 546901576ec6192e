-- The findings of all rules, each with the span of work that it is about. One row per finding.
--   ...            the columns of `rules.findings`
--   transcript_id  the agent of its first place. A span is one agent's
--   line_number    the line of that place
--   occurred_at    its time
--   last_line      the line of that agent's last place
WITH spans AS (
    SELECT
        *,
        places[1].transcript_id AS transcript_id,
        places[1].line_number AS line_number,
        places[1].called_at AS occurred_at,
        list_filter(places, lambda place: place.transcript_id = places[1].transcript_id)[-1].line_number AS last_line
    FROM rules.findings
)

-- One streak gives one finding. A problem that has some of a warning's calls and spans half of it takes its place.
SELECT * FROM spans AS found
ANTI JOIN (SELECT * FROM spans WHERE is_streak AND severity = 'problem') AS problem
    ON found.is_streak AND found.severity = 'warning' AND problem.transcript_id = found.transcript_id
    AND list_has_any(problem.places, found.places)
    AND 2 * (least(problem.last_line, found.last_line) - greatest(problem.line_number, found.line_number))
        >= found.last_line - found.line_number
