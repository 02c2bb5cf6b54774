"""The files that paths, URLs, folders and patterns stand for."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ..errors import InputError
from ..storage import Place, ancestry, entries, expand, is_hidden

_LOGS = {
    "_delta_log": ("Delta", "deltalake.DeltaTable(path).to_pyarrow_dataset()"),
    ".hoodie": ("Hudi", "the table that a Hudi reader gives"),
    "metadata": ("Iceberg", "pyiceberg's table.scan().to_arrow()"),
}


def find_files(places: Sequence[Place]) -> list[Place]:
    """Return each file once. One that is named outright stands for itself, present or not."""
    files: dict[Place, None] = {}
    for place in places:
        found = [file for match in expand(place) for file in _files_at(match)]
        found = [file for file in found if not file.name.endswith("_$folder$")]  # EMR's markers
        if not found:
            raise InputError(f"there are no files at {str(place)!r}; check the path")
        files |= dict.fromkeys(found)
    if len(files) > 1 or [*files] != [*places]:
        _refuse_logged_tables([*files])
    return sorted(files, key=str)


def _files_at(place: Place) -> Iterator[Place]:
    if not place.is_dir():
        yield place
        return
    for entry in entries(place):
        if not is_hidden(entry.name):
            yield from _files_at(entry)


def _refuse_logged_tables(files: list[Place]) -> None:
    """Such a table keeps the files of deleted and replaced rows, which only its log tells apart."""
    folders = {file.absolute().parent for file in files}
    for folder in {above for one in folders for above in ancestry(one) if "=" not in above.name}:
        for name, (kind, remedy) in _LOGS.items():
            if _is_log(folder / name):
                raise InputError(
                    f"{str(folder)!r} is a table of {kind}, whose files include deleted and "
                    f"replaced rows; read it through its log, and pass {remedy}"
                )


def _is_log(folder: Place) -> bool:
    with suppress(OSError):  # a folder above the input may be closed to us
        return folder.is_dir() and (
            folder.name != "metadata" or any(".metadata.json" in e.name for e in entries(folder))
        )
    return False
