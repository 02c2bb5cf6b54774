"""What the name of a column says about it."""

import re

USUAL_NAMES = {
    "source": ("source", "src"),
    "destination": ("destination", "target", "dst"),
    "weight": ("weight",),
}
SURE_NAMES = frozenset(name for names in USUAL_NAMES.values() for name in names)

_END_PAIRS = (
    *(("from", "to"), ("source", "target"), ("source", "destination"), ("src", "dst")),
    *(("sender", "receiver"), ("sender", "recipient"), ("caller", "callee"), ("u", "v")),
)
END_WORDS = frozenset(word for pair in _END_PAIRS for word in pair)
_FILLERS = frozenset("id ids idx index key no num number name node vertex a b i j x y".split())  # noqa: SIM905
_RELATIVES = frozenset(
    """friend neighbor neighbour contact peer partner other counterparty parent child manager
    supervisor boss mentor referrer follower ego alter first second left right start end head tail
    origin next previous linked related similar cited reference""".split()  # noqa: SIM905
)
_KINDS = frozenset(
    """user account customer client person member author actor patient student employee reviewer
    voter merchant vendor shop store company item product sku movie film book song
    track artist game video app document doc paper article post page url domain term word token tag
    hashtag topic category device ip card phone email address cookie session order basket event
    group club course project repo skill venue place location gene protein drug disease cell plant
    pollinator uid iid""".split()  # noqa: SIM905
)
AMOUNTS = frozenset("weight w wt count counts n value strength frequency freq".split())  # noqa: SIM905
_OTHER_COLUMNS = frozenset("time timestamp ts t date day year type label rating sign".split())  # noqa: SIM905
_VOCABULARY = END_WORDS | _FILLERS | _RELATIVES | _KINDS | AMOUNTS | _OTHER_COLUMNS


def fold(name: object) -> str:
    """Return a name without its letter case, its spaces and the mark of a commented header."""
    return "".join(str(name).split()).casefold().lstrip("#%")


def words(name: str) -> set[str]:
    """Return the words of `FromNodeId`, `user_ids` or `userid`, in lower case and singular."""
    found = (word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+", name))
    stems = ((word, word.removesuffix("s"), word.removesuffix("id")) for word in found)
    return {next((stem for stem in some if stem in _VOCABULARY), some[0]) for some in stems}


def is_column_name(name: str) -> bool:
    """Whether a field has a word that tables of edges often have in their header."""
    return bool(words(name) & _VOCABULARY)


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


def may_be_two_kinds(first: str, second: str) -> bool:
    """Whether two names are more than the two roles of one kind of thing."""
    ones, others = words(first) - _FILLERS, words(second) - _FILLERS
    are_roles = (ones | others) & (END_WORDS | _RELATIVES) or share_a_stem(first, second)
    return are_two_kinds(first, second) or bool(ones and others and not are_roles)


def are_two_kinds(first: str, second: str) -> bool:
    """Whether two names are those of different things, as `user_id` and `movie_id` are."""
    ones, others = words(first) & _KINDS, words(second) & _KINDS
    return bool(ones and others and not ones & others and not name_the_ends(first, second))
