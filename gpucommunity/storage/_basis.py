"""What keeps a save from undoing another job's."""

from dataclasses import dataclass, field

from ..errors import InputError
from ._manifest import Manifest
from ._places import PathLike, Place, resolved

_OVERWRITE = "pass overwrite=True (--overwrite) to replace it"


@dataclass(frozen=True, eq=False)
class Basis:
    """The saves that a result knows of. It may replace those, since it holds what they held."""

    inherited: tuple[dict[str, str | None], ...] = ()
    """Revisions by folder: as they were loaded, or saved by the results that this one continues."""
    own: dict[str, str | None] = field(default_factory=dict)
    """The same for this result's own saves."""

    @classmethod
    def of(cls, folder: PathLike | Place, revision: str | None = None) -> "Basis":
        """Return the basis of what was found in a folder. Without a revision, it was empty."""
        return cls(({str(resolved(folder)): revision},))

    def continued(self) -> "Basis":
        """Return the basis of a result that is made from this one's."""
        return Basis((*filter(None, self.inherited), self.own))

    def check(self, folder: Place, old: Manifest, new: Manifest) -> None:
        """Refuse to replace a save that holds something which the result never saw."""
        known = {revision for saves in (*self.inherited, self.own) for revision in saves.values()}
        if old.revision in known | {new.revision}:
            return
        if any(str(folder) in saves for saves in self.inherited):
            raise InputError(
                f"{str(folder)!r} has changed since it was loaded, and saving would undo the other "
                f"job's work; run this one again from the folder as it is now, or {_OVERWRITE}"
            )
        if old.kind == "track" or (_is_chained(old) and not _is_chained(new)):
            raise InputError(
                f"{str(folder)!r} holds a history that this result does not continue; name it as "
                f"previous= (--previous) to go on from it, or {_OVERWRITE}"
            )


def _is_chained(save: Manifest) -> bool:
    """Whether a result of `detect` has the lasting numbers of a daily job."""
    return save.kind == "detect" and bool(
        save.summary.get("previous") or "started_from" in save.summary
    )
