"""The HTML that Mastodon's posts come in.

Only its own tags and attribute values are skipped. Anything else in angle brackets is read, so that abuse
cannot hide in a tag that another platform shows as it is.
"""

import re

_VALUE = (
    "(?:h-card|u-url|mention|hashtag|invisible|ellipsis|quote-inline|status-link|unhandled-link"
    "|nofollow|noopener|noreferrer|tag|me|ugc|_blank|no|auto|ltr|rtl)"
)
_ATTRIBUTE = rf' href="https?://[^"\s]{{1,2000}}"| (?:class|rel|target|translate|dir)="(?:{_VALUE} ?){{0,6}}"'
_ATTRIBUTES = f"(?:{_ATTRIBUTE}){{0,6}}"
_BLOCKS = "p|br|div|pre|blockquote|ul|ol|li|h[1-6]"
_INLINE = "a|span|b|i|u|s|em|strong|del|code"
_SHOWN_PART = rf"<span{_ATTRIBUTES}>[^<\s]{{0,2000}}</span>"
_LINK = rf'a{_ATTRIBUTES}><span class="invisible">https?://[\w.]{{0,4}}</span>(?:{_SHOWN_PART}){{0,2}}</a'
_OPENS_BLOCK = re.compile(rf"</?(?:{_BLOCKS})\b")

# What follows "<" in a link or a tag, or "@" in a mention.
MARKUP_OF_A_POST = (
    rf"(?<=<)(?:{_LINK}|/?(?:{_BLOCKS}|{_INLINE}){_ATTRIBUTES} ?/?)>|(?<=@)<span>[\w.@-]{{1,100}}</span>"
)


def reading_of_tag(tag: str) -> str:
    """A break for a block, a space for a link or a song's time stamp, and nothing for a tag within a line."""
    if _OPENS_BLOCK.match(tag):
        return "\n"
    return " " if tag.count("<") > 1 or tag[1].isdigit() else ""
