"""Makes a C file of one kernel: a function that one lane runs, and a `Kernel` that describes it."""

import re
from itertools import count

from . import ptx
from .instructions import Translation

_SPECIAL = {
    **{
        f"%{register}.{axis}": f"running.{register}[{i}]"
        for register in ("tid", "ntid", "ctaid", "nctaid")
        for i, axis in enumerate("xyz")
    },
    "%laneid": "(running.lane % 32)",
    "%lanemask_lt": "((1u << running.lane % 32) - 1)",
    "WARP_SZ": "32",
}
# A lane's count of instructions is brought up to date before any of these.
_END_A_STRETCH = {"bra", "ret", "call", "bar", "barrier", "shfl", "vote", "redux"}
_GAP = 128  # bytes after each shared array, so that a step past its end lands in no other


def translate(definitions: list[str]) -> str:
    """Return the C for what `ptx.parts_of` gave."""
    return _File().of([ptx.read(text) for text in definitions])


def _identifier(name: str) -> str:
    return "_" + name.replace("%", "r_").replace("$", "s_")


class _File:
    def __init__(self) -> None:
        self.addresses: dict[str, str] = {}
        self.shared: list[tuple[int, int]] = []  # each array's offset and size
        self.shared_bytes = 0
        self.sites = count()  # an instruction's number, by which a fault is reported

    def of(self, parts: list[ptx.Function | ptx.Variable]) -> str:
        functions = [part for part in parts if isinstance(part, ptx.Function)]
        lines = [f"{self.head(each)};" for each in functions]
        lines += (self.variable(each, "static") for each in parts if isinstance(each, ptx.Variable))
        code, kernel = "\n".join([*lines, *map(self.function, functions)]), functions[-1]
        arguments = ", ".join(f"arguments[{i}]" for i in range(len(kernel.parameters)))
        shared = ", ".join(f"{{{offset}, {size}}}" for offset, size in self.shared)
        sizes = ", ".join(str(parameter.size) for parameter in kernel.parameters)
        return f"""#include "kernel.h"
enum {{ DYNAMIC = {self.shared_bytes} }};
{code}
static void run(const u64* arguments) {{ {_identifier(kernel.name)}({arguments}); }}
const Kernel kernel = {{
  .run = run, .most_lanes = {kernel.most_lanes}, .image = __ehdr_start, .image_end = _end,
  .parameter_sizes = (const int[]){{{sizes}}}, .n_parameters = {len(kernel.parameters)},
  .shared = (const Span[]){{{shared}}}, .n_shared = {len(self.shared)}, .dynamic_shared = DYNAMIC,
}};
"""

    def name(self, operand: str) -> str:
        """Return the C for a register, a number, or the address of a variable."""
        if known := _SPECIAL.get(operand) or self.addresses.get(operand):
            return known
        if operand.startswith("!"):
            return f"!{self.name(operand[1:])}"
        if operand.startswith("generic("):
            return self.name(operand.removeprefix("generic(").removesuffix(")"))
        if re.fullmatch(r"0[fd][0-9A-F]{8,}", operand):  # a float's bits
            return f"0x{operand[2:]}ull"
        if re.match(r"-?\d", operand):
            return f"{operand.removesuffix('U')}ull"
        return _identifier(operand)

    def variable(self, variable: ptx.Variable, storage: str = "") -> str:
        name = variable.name
        if variable.is_shared and variable.length == 0:
            self.addresses[name] = "DYNAMIC"
        elif variable.is_shared:
            self.addresses[name] = str(self.shared_bytes)
            self.shared.append((self.shared_bytes, variable.size))
            self.shared_bytes += -(-variable.size // _GAP) * _GAP + _GAP
        else:
            self.addresses[name] = f"(u64){_identifier(name)}"
            values = f" = {{{', '.join(map(self.name, variable.values))}}}" * bool(variable.values)
            array = f"u{variable.bits} {_identifier(name)}[{variable.length}]"
            return f"{storage} _Alignas({max(variable.alignment, 8)}) {array}{values};"
        return ""

    def head(self, function: ptx.Function) -> str:
        """Each parameter is passed as its address."""
        parameters = ", ".join(f"u64 {_identifier(each.name)}" for each in function.parameters)
        return f"static void {_identifier(function.name)}({parameters})"

    def function(self, function: ptx.Function) -> str:
        lines, uncounted = [self.head(function)], 0
        if not function.body:
            lines.append(f'{{ fault("a call of {function.name}", NO_SITE); }}')
        for statement in function.statements():
            instruction = ptx.is_instruction(statement) and ptx.Instruction.read(statement)
            uncounted += bool(instruction)
            ends = instruction.opcode in _END_A_STRETCH if instruction else statement.endswith(":")
            if ends and uncounted:
                lines.append(f"running.clock += {uncounted};")
                uncounted = 0
            try:
                lines.append(self.code(instruction) if instruction else self.directive(statement))
            except NotImplementedError:
                raise NotImplementedError(f"the emulator lacks the PTX `{statement}`") from None
        return "\n".join(lines)

    def code(self, instruction: ptx.Instruction) -> str:
        return Translation(instruction, next(self.sites), self.name).c()

    def directive(self, statement: str) -> str:
        if statement in "{}":
            return statement
        if statement.endswith(":"):
            return f"{_identifier(statement[:-1])}:;"
        if statement.startswith(".pragma"):
            return ""
        if statement.startswith((".param", ".local", ".shared")):
            return self.variable(ptx.Variable.read(statement))
        if not (registers := re.fullmatch(r"\.reg ?\.\w+ ?(.*);", statement)):
            raise NotImplementedError
        names = []
        for declared in ptx.split(registers[1]):  # %r<3> means %r0, %r1 and %r2
            stem, _, number = declared.rstrip(">").partition("<")
            names += [f"{stem}{i}" for i in range(int(number))] if number else [stem]
        return f"u64 {', '.join(map(_identifier, names))};"
