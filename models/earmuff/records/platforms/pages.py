"""A reply of a search or timeline API, which lists many posts."""

from typing import Any, Final, NamedTuple

from earmuff.errors import RecordError

MAX_PAGE_POSTS: Final = 1_000


class Page(NamedTuple):
    """`events` has an event for each post. The posts were listed at the path `prefix`."""

    prefix: str
    events: list[Any]

    def true_path(self, index: int, path: str) -> str:
        """From a path in one of `events` to the path in the page: data.text becomes data.3.text."""
        if path.startswith("includes."):
            return path
        return f"{self.prefix}{index}.{path.removeprefix(self.prefix)}"


def open_page(value: Any) -> Page | None:
    if isinstance(value, list):
        return Page("", value)
    if not isinstance(value, dict):
        return None
    if isinstance(posts := value.get("statuses"), list):
        return Page("statuses.", posts)
    if not isinstance(posts := value.get("data"), list):
        return None
    # Each post is looked up in `includes`, which the posts share, so the work grows with the square.
    if len(posts) > MAX_PAGE_POSTS and "includes" in value:
        raise RecordError("too_long", f"the page has {len(posts):,} posts; the limit is {MAX_PAGE_POSTS:,}")
    return Page("data.", [value | {"data": post} for post in posts])
