"""What the name of a column says about it."""

import re
from collections.abc import Sequence

USUAL_NAMES = {
    "source": ("source", "src"),
    "destination": ("destination", "target", "dst"),
    "weight": ("weight",),
}
SURE_NAMES = frozenset(name for names in USUAL_NAMES.values() for name in names)
ID_NAMES = ("vertex", "id", "node")

_END_PAIRS = (
    *(("from", "to"), ("source", "target"), ("source", "destination"), ("src", "dst")),
    *(("sender", "receiver"), ("sender", "recipient"), ("caller", "callee"), ("u", "v")),
)
END_WORDS = frozenset(word for pair in _END_PAIRS for word in pair)
AMOUNTS = frozenset("weight w wt count counts n value strength frequency freq".split())  # noqa: SIM905
_FILLERS = frozenset("id ids idx index key no num number name node vertex a b i j x y".split())  # noqa: SIM905
# These only help to see a header where the rows below leave it in doubt.
_THINGS = frozenset(
    """user account customer client person member author actor patient doctor student employee
    reviewer voter friend neighbor neighbour contact peer partner counterparty parent child manager
    supervisor boss mentor referrer follower ego alter merchant vendor shop store company item
    product sku movie film book song track artist game video app document doc paper article post
    page url domain term word token tag hashtag topic category device ip card phone email address
    cookie session order basket event group club course project repo skill venue place location
    gene protein drug disease cell barcode plant pollinator uid iid""".split()  # noqa: SIM905
)
_DETAILS = frozenset(
    """time timestamp ts t date day year type label rating sign first second left right start end
    head tail origin next previous other linked related similar cited reference""".split()  # noqa: SIM905
)
_VOCABULARY = END_WORDS | AMOUNTS | _FILLERS | _THINGS | _DETAILS


def fold(name: object) -> str:
    """Return a name without its letter case, its spaces and the mark of a commented header."""
    return "".join(str(name).split()).casefold().lstrip("#%")


def is_unnamed(name: str) -> bool:
    """Whether a name is what pandas or R leaves above an index."""
    return re.fullmatch(r"|unnamed:\d+|\.\.\.1", fold(name)) is not None


def words(name: str) -> set[str]:
    """Return the words of `FromNodeId`, `user_ids` or `userid`, in lower case and singular."""
    found = (word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+", name))
    stems = ((word, word.removesuffix("s"), word.removesuffix("id")) for word in found)
    return {next((stem for stem in some if stem in _VOCABULARY), some[0]) for some in stems}


def is_column_name(name: str) -> bool:
    """Whether a field has a word that headers often have."""
    return bool(words(name) & _VOCABULARY)


def may_name_ids(name: str) -> bool:
    """Whether a name is like `user` or `kunden_id`, and not like `user_count`."""
    return bool(words(name) & {"id", "key"}) or set() < words(name) <= _FILLERS | _THINGS


def is_bare(name: str) -> bool:
    """Whether a name, such as `id` or `No`, says nothing of what is numbered."""
    return words(name) <= _FILLERS


def name_the_ends(first: str, second: str) -> bool:
    """Whether two names say which end is which, as `from` and `to` do."""
    ones, others = words(first), words(second)
    return any(one in ones and other in others for one, other in _END_PAIRS)


def share_a_stem(first: str, second: str) -> bool:
    """Whether two names are variants of one, as `payer` and `payee` or `user1` and `user2` are."""
    ones, others = words(first) - _FILLERS, words(second) - _FILLERS
    return ones == others or any(
        one[:4] == other[:4] or one.endswith(other) or other.endswith(one)
        for one in ones
        for other in others
    )


def are_roles(first: str, second: str) -> bool:
    """Whether the form of two names makes them the two ends of one kind of thing."""
    has_bare = is_bare(first) or is_bare(second)  # as in id, parent_id
    return has_bare or name_the_ends(first, second) or share_a_stem(first, second)


def listing(names: Sequence[str], most: int = 12) -> str:
    """Return the caller's names on one short line, with control characters escaped."""
    shown = ", ".join(repr(name[:40]) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
