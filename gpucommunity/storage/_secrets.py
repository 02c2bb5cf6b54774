"""Keeping the passwords and signed queries of URLs out of messages."""

import re
from collections.abc import Iterable

_START = re.compile(r"(?<![\w+.-])(?:\w+::)*[a-zA-Z][\w+.-]+://?")
# A user's name may hold a slash and a password any character, so it runs to the last @.
_LOGIN = re.compile(r"(?:[^/:]*:|[^:?]*:(?!:\w+://)).*@|[^/]*@", re.DOTALL)
_QUERY = re.compile(r"\?[\w.%-]+=")


def without_secrets(path: object) -> str:
    """Return a path or URL for a message. Of other text, anything after a query is lost too."""
    text = str(path)
    if (start := _START.search(text)) is None:
        return text
    login, rest = split_login(text[start.end() :])
    query = re.compile(r"[?#;]") if re.search("https?:", start[0], re.IGNORECASE) else _QUERY
    if query.search(login):  # either may hold the other's sign, so nothing is safe to show
        return f"{text[: start.end()]}..."
    return text[: start.end()] + query.split(without_secrets(rest))[0]


def split_login(address: str) -> tuple[str, str]:
    """Return what follows `scheme://` as anything that may be `user:password@`, and the rest."""
    end = login.end() if (login := _LOGIN.match(address)) else 0
    return address[:end], address[end:]


def without_secrets_of(words: Iterable[str], message: str) -> str:
    """Return a message that may quote some of a command's words, without their secrets."""
    for word in words:
        if start := _START.search(word):
            url = word[start.start() :]
            for quoted in url, repr(url)[1:-1]:
                message = message.replace(quoted, without_secrets(url))
    return message
