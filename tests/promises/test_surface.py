"""A program that follows the manual keeps working: what that shows may only grow."""

from pathlib import Path

from tests.promises import surface

SNAPSHOT = Path(__file__).parent.parent / "data" / "surface.txt"


def test_the_public_surface_only_grows(cli, root, store, tmp_path, pinning):
    pinned = set(SNAPSHOT.read_text(encoding="utf-8").splitlines())
    current = surface.facts(cli, root, store, tmp_path)
    # A key that was only ever seen as null may since have been seen with a value.
    present = current | {fact.rpartition(" ")[0] for fact in current}
    assert sorted(pinned - present) == [], "These were public, and must stay."
    current = set(filter(surface.is_documented, current))
    if pinning:
        SNAPSHOT.write_bytes("".join(f"{fact}\n" for fact in sorted(pinned | current)).encode())
    else:
        assert sorted(current - pinned) == [], "If these are meant to be public for good, run pytest --pin."
