"""Makes the link to a session's review when a turn ends, unless nobody is there to open it."""

from agent_debrief.mcp_tools.hook.event import Event


def review_link(event: Event, store_path: str | None) -> str | None:
    """Returns a working link, or None for a headless run and for a session that was reviewed or skipped."""
    if event.is_headless():
        return None
    from agent_debrief.pipeline.reviews.cards import Card, known
    from agent_debrief.pipeline.reviews.ledger import Ledger
    from agent_debrief.pipeline.reviews.links import Pending
    from agent_debrief.pipeline.store.layout import Store
    from agent_debrief.review_server.daemon import new_link

    store, session_id = Store(store_path), known(event.session_id)
    if not isinstance(session_id, str) or session_id in Ledger(store).closed_sessions():
        return None
    return new_link(store, Pending(Card.of_session(session_id), event.path))[0]
