"""Reads the PTX that NVRTC writes. NVIDIA's "Parallel Thread Execution ISA" defines it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

_NOISE = re.compile(r"//.*|^\s*\.(?:version|target|address_size|file)\b.*", re.MULTILINE)
_DEFINITION = re.compile(r"^(?=\.(?:visible|weak|extern|func|entry|global|const|shared)\b)", re.M)
_HEAD = re.compile(r"[.\w\s]*?\.(?:entry|func)\s*(?:\((.*?)\))?\s*([\w$]+)\s*(?:\((.*?)\))?", re.S)
_VARIABLE = re.compile(r"(?:\.align (\d+) )?\.(\w+) ([\w$%]+)(?:\[(\d*)\])?(?: ?= ?(.*))?$")
_STATEMENT = re.compile(r"\s*([{}]|[\w$]+:|\.loc\s.*|[^;]+;)")
_OPERAND = re.compile(r"(?:\{.*?\}|\(.*?\)|[^,])+")
_LINE = re.compile(r"^\s*\.loc\s.*\n", re.MULTILINE)


def split(operands: str) -> list[str]:
    """Split at the commas that are outside brackets."""
    return [each.strip() for each in _OPERAND.findall(operands)]


@dataclass(frozen=True)
class Variable:
    name: str
    is_shared: bool
    alignment: int
    bits: int
    length: int
    """0 for the shared array whose size each launch gives."""
    values: list[str]

    @classmethod
    def read(cls, declaration: str) -> "Variable":
        declaration = " ".join(declaration.replace(".ptr", "").rstrip(";\n\t ").split())
        alignment, kind, name, length, values = _VARIABLE.search(declaration).groups()
        bits, length = int(kind[1:]), 1 if length is None else int(length or 0)
        values = split((values or "").strip("{} "))
        return cls(name, ".shared" in declaration, int(alignment or 8), bits, length, values)

    @property
    def size(self) -> int:
        return self.bits // 8 * self.length


@dataclass(frozen=True)
class Instruction:
    """As in `@%p1 add.rn.f64 %rd1, %rd2, %rd3`."""

    guard: str | None
    opcode: str
    modifiers: list[str]
    types: list[str]
    operands: list[str]

    @classmethod
    def read(cls, statement: str) -> "Instruction":
        guard, name, operands = re.fullmatch(r"(?:@(\S+) )?([\w.:]+) ?(.*);", statement).groups()
        opcode, *words = name.split(".")
        types = [word for word in words if re.fullmatch(r"[usbf]\d+|pred", word)]
        return cls(guard, opcode, [w for w in words if w not in types], types, split(operands))


@dataclass(frozen=True)
class Function:
    name: str
    parameters: list[Variable]
    """The result first, if it has one."""
    most_lanes: int
    body: str
    """Empty for what the driver would supply, such as `vprintf`."""

    @classmethod
    def read(cls, definition: str) -> "Function":
        head, brace, body = definition.partition("{")
        result, name, parameters = _HEAD.match(head).groups("")
        bound = re.search(r"\.maxntid (\d+)", head)
        declared = [*map(Variable.read, split(result) + split(parameters.strip()))]
        return cls(name, declared, int(bound[1]) if bound else 1024, brace + body)

    def statements(self) -> Iterator[str]:
        """Yield each brace, label, directive and instruction."""
        return (" ".join(statement.split()) for statement in _STATEMENT.findall(self.body))


def read(definition: str) -> Function | Variable:
    return (Function if _HEAD.match(definition) else Variable).read(definition)


def is_instruction(statement: str) -> bool:
    return statement.endswith(";") and not statement.startswith(".")


def without_lines(definition: str) -> str:
    """Drop what `--generate-line-info` adds."""
    return re.sub(r"^\s*\n|^\$L__(tmp|func_\w+?)\d+:\n", "", _LINE.sub("", definition), flags=re.M)


def parts_of(kernel: str, module: str) -> list[str]:
    """Return the definitions that a kernel needs, and last its own."""
    definitions, needed, waiting = _definitions(module), set(), {kernel}
    while waiting:
        needed.add(name := waiting.pop())
        waiting |= set(re.findall(r"[\w$]+", definitions[name])) & definitions.keys() - needed
    others = [text for name, text in definitions.items() if name in needed - {kernel}]
    return [*others, definitions[kernel]]


@lru_cache(8)
def _definitions(module: str) -> dict[str, str]:
    code = re.split(r"^\s*\.section\b", _NOISE.sub("", module), maxsplit=1, flags=re.MULTILINE)[0]
    # A function's definition comes after any declaration of it, and so replaces that.
    return {read(text).name: text for text in _DEFINITION.split(code)[1:]}
