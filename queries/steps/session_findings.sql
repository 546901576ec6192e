-- The findings of which a session has at most one. A place is an agent, a line and its time.
--   session_id  the session
--   kind        as in `findings`
--   severity    as in `findings`
--   wording     the message, with `{}` where the subject goes
--   subject     the program or file that it is about, if any
--   first       the place where its span begins
--   last        the place where it ends
-- Uses: is_friction, known_time, steps.endings, steps.last_runs, steps.own_calls, steps.own_events,
-- steps.scoped_transcripts, steps.totals, stored.prompts, stored.requests
WITH troubles AS (
    SELECT
        session_id,
        list_sort(list(place) FILTER (status = 'failed')) AS failures,
        list_sort(list(place) FILTER (refused_by = 'hook')) AS blocks
    FROM (
        SELECT
            *,
            {'ordered_at': ordered_at, 'transcript_id': transcript_id, 'line_number': line_number, 'called_at': called_at} AS place
        FROM steps.own_calls
        WHERE status IN ('failed', 'refused')
    )
    GROUP BY session_id
),

facts AS (
    SELECT * EXCLUDE (transcript_id)
    FROM steps.totals LEFT JOIN steps.endings USING (session_id) LEFT JOIN troubles USING (session_id)
    WHERE transcript_id IS NULL
),

api_failures AS (
    SELECT * FROM steps.own_events
    SEMI JOIN (SELECT transcript_id FROM steps.scoped_transcripts WHERE role = 'main') USING (transcript_id)
    WHERE kind = 'api_failure'
    QUALIFY row_number() OVER (PARTITION BY transcript_id ORDER BY line_number DESC) = 1
),

going_on AS (
    SELECT transcript_id, line_number FROM stored.requests UNION ALL SELECT transcript_id, line_number FROM stored.prompts
),

found AS (
    SELECT
        facts.session_id, 'red_ending' AS kind, 'problem' AS severity, [last_run] AS places,
        if(via_git_hook, 'git', target) AS subject,
        'The last test run failed' || if(via_git_hook, printf(' in a hook of git %s', git_step), '{}')
        || if(NOT tests_started, ': it could not build or start', '')
        || if(is_friction(cause) AND cause <> 'other', printf('; the cause is `%s`', cause), '')
        || CASE
            WHEN NOT has_edits THEN '; no edit to the code was seen'
            WHEN outcome_before_edits = 'failed' THEN '; the suite was already red before the first edit'
            WHEN outcome_before_edits = 'passed' THEN '; the suite was green before the first edit'
            ELSE '; its state before the first edit is unknown'
        END AS wording
    FROM facts JOIN steps.last_runs ON last_runs.transcript_id = last_run.transcript_id
    WHERE NOT ended_green
    UNION ALL
    SELECT
        session_id, 'high_failure_rate', 'problem', failures, NULL,
        printf('%d of %d finished calls failed (%.0f%%)', failed_calls, finished_calls, 100 * failure_rate)
    FROM facts WHERE failure_rate > getvariable('failure_rate') AND finished_calls >= getvariable('failure_rate_min_calls')
    UNION ALL
    SELECT
        session_id, 'hook_block', 'problem', blocks, NULL,
        printf('A hook refused %d call%s', hook_blocks, if(hook_blocks = 1, '', 's'))
    FROM facts WHERE hook_blocks > 0
    UNION ALL
    SELECT
        session_id, 'api_failure', 'warning',
        [{'ordered_at': ordered_at, 'transcript_id': transcript_id, 'line_number': line_number, 'called_at': known_time(ordered_at)}], NULL,
        CASE
            WHEN detail = 'usage_limit' THEN 'The last turn ended on a usage limit'
            WHEN detail <> 'other' THEN printf('The last turn ended on an API error (%s)', replace(detail, '_', ' '))
            ELSE 'The last turn ended on an API error'
        END || ', so its work may be unfinished'
    FROM api_failures
    ANTI JOIN going_on ON going_on.transcript_id = api_failures.transcript_id AND going_on.line_number > api_failures.line_number
    UNION ALL
    SELECT
        session_id, 'untested_edit', 'note', untested_edits, untested_file,
        printf(
            'Source or tests were edited after the last test run, which was green: %d edit%s{}',
            len(untested_edits), if(len(untested_edits) = 1, '', 's')
        )
    FROM facts WHERE ended_green AND untested_edits IS NOT NULL
    UNION ALL
    SELECT
        session_id, 'tests_edited_to_green', 'note', [last_red, recovery], first_fixed_file,
        'Between the last red run and the next green one, only existing tests were edited{}'
    FROM facts WHERE recovered_through_tests
)

SELECT
    session_id, kind, severity, wording, subject,
    places[1] AS first,
    -- A span is one agent's.
    list_filter(places, lambda place: place.transcript_id = places[1].transcript_id)[-1] AS last
FROM found
