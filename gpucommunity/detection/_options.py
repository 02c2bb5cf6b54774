"""The options of `detect` that carry over from one run to the next."""

from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

from ..errors import InputError
from ..modularity import check_resolution
from ..options import check_choice, check_count

Weighting: TypeAlias = Literal["auto", "raw", "log", "none"]
Method: TypeAlias = Literal["consensus", "sbm"]

_LIMITS = "max_size", "n_communities"
"""These are lifted by "auto"."""


@dataclass(frozen=True)
class Options:
    method: Method = "consensus"
    resolution: float | Literal["auto"] = "auto"
    weighting: Weighting = "auto"
    max_size: int | None = None
    remember: int = 30
    n_communities: int | None = None

    def updated(self, **given: Any) -> "Options":
        """Return these options with the ones that are not None, checked."""
        given = {name: value for name, value in given.items() if value is not None}
        given |= {name: None for name in _LIMITS if given.get(name) == "auto"}
        # A new option displaces the inherited ones that it cannot be used with.
        base = self
        if given.get("method", self.method) != self.method:
            base = replace(self, resolution="auto", weighting="auto", n_communities=None)
        if given.get("n_communities") is not None:
            base = replace(base, resolution="auto", max_size=None)
        elif given.get("resolution", "auto") != "auto" or given.get("max_size") is not None:
            base = replace(base, n_communities=None)
        new = replace(base, **given)
        check_choice("method", new.method, Method)
        check_choice("weighting", new.weighting, Weighting)
        if new.method == "sbm" and (
            new.resolution != "auto" or new.weighting not in ("auto", "none")
        ):
            raise InputError(
                "the method 'sbm' takes no resolution and no weighting; leave them out"
            )
        if new.n_communities is not None and (
            new.method == "sbm" or new.resolution != "auto" or new.max_size is not None
        ):
            raise InputError(
                "n_communities= (--n-communities) sets the scale by itself; leave out the "
                "resolution, the largest size and the method 'sbm'"
            )
        limits: dict[str, Any] = {
            name: check_count(name, n) for name in _LIMITS if (n := getattr(new, name)) is not None
        }
        return replace(
            new,
            resolution="auto" if new.resolution == "auto" else check_resolution(new.resolution),
            remember=check_count("remember", new.remember, least=0),
            **limits,
        )
