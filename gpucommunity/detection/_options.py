"""The options of `detect` that carry over from one run to the next."""

from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

from ..errors import InputError
from ..modularity import check_resolution
from ..options import check_choice, check_count
from ._weighting import Weighting

Method: TypeAlias = Literal["consensus", "sbm"]


@dataclass(frozen=True)
class Options:
    method: Method = "consensus"
    resolution: float | Literal["auto"] = "auto"
    weighting: Weighting = "auto"
    max_size: int | None = None
    remember: int = 30

    def updated(self, **given: Any) -> "Options":
        """Return these options with the ones that are not None, checked."""
        given = {name: value for name, value in given.items() if value is not None}
        # Another method has no use for the first one's settings.
        base = self
        if given.get("method", self.method) != self.method:
            base = replace(self, resolution="auto", weighting="auto")
        new = replace(base, **given)
        check_choice("method", new.method, Method)
        check_choice("weighting", new.weighting, Weighting)
        if new.method == "sbm" and (
            new.resolution != "auto" or new.weighting not in ("auto", "none")
        ):
            raise InputError(
                "the method 'sbm' takes no resolution and no weighting; leave them out"
            )
        return replace(
            new,
            resolution="auto" if new.resolution == "auto" else check_resolution(new.resolution),
            max_size=None if new.max_size is None else check_count("max_size", new.max_size),
            remember=check_count("remember", new.remember, least=0),
        )
