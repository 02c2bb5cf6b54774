"""What each PTX instruction does, in C. driver/kernel.h has the helpers.

Most instructions are one line in INTEGER or FLOAT: an expression of the operands a, b, c and d,
which have the instruction's type T unless OPERAND_TYPES says otherwise. The rest are methods of
`Translation`, named for their opcodes. Any other instruction or modifier is refused by name.
"""

import re
from collections.abc import Callable

from .ptx import Instruction, split

_ORDERS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_BOTH = {
    "add": "a + b",
    "sub": "a - b",
    "neg": "-a",
    "selp": "c ? a : b",
    **{f"setp.{name}": f"a {sign} b" for name, sign in _ORDERS.items()},
}
INTEGER = _BOTH | {
    "mul.lo": "a * b",
    "mul.hi": "(WIDE)a * b >> BITS",
    "mul.wide": "(WIDE)a * b",
    "mad.lo": "a * b + c",
    "mad.hi": "((WIDE)a * b >> BITS) + c",
    "mad.wide": "(WIDE)a * b + c",
    # Where C would trap, a GPU carries on.
    "div": "b == 0 ? -1 : b < 0 && b == -1 ? -a : a / b",
    "rem": "b == 0 ? -1 : b < 0 && b == -1 ? 0 : a % b",
    "abs": "a < 0 ? -a : a",
    "min": "a < b ? a : b",
    "max": "a > b ? a : b",
    "and": "a & b",
    "or": "a | b",
    "xor": "a ^ b",
    "not": "BITS == 1 ? !a : ~a",
    "shl": "b < BITS ? a << b : 0",
    "shr": "b < BITS ? a >> b : a < 0 ? -1 : 0",
    "shf.l.wrap": "((u64)b << 32 | a) << c % 32 >> 32",
    "shf.r.wrap": "((u64)b << 32 | a) >> c % 32",
    "shf.l.clamp": "((u64)b << 32 | a) << (c < 32 ? c : 32) >> 32",
    "shf.r.clamp": "((u64)b << 32 | a) >> (c < 32 ? c : 32)",
    "popc": "__builtin_popcountll(a)",
    "clz": "leading_zeros(a, BITS)",
    "bfind": "BITS - 1 - leading_zeros(a < 0 ? ~a : a, BITS)",
    "bfind.shiftamt": "(a < 0 ? ~a : a) ? leading_zeros(a < 0 ? ~a : a, BITS) : -1",
    "brev": "reversed_bits(a) >> (64 - BITS)",
    "bfe": "extracted_bits(a, b, c, (T)-1 < 0)",
    "bfi": "inserted_bits(a, b, c, d)",
    "prmt": "permuted_bytes(a, b, c)",
    "setp.lo": "a < b",
    "setp.ls": "a <= b",
    "setp.hi": "a > b",
    "setp.hs": "a >= b",
    "vote.sync.ballot": "meet_warp(BALLOT, b, a, 0, SITE)",
    "vote.sync.any": "meet_warp(BALLOT, b, a, 0, SITE) != 0",
    "vote.sync.all": "meet_warp(BALLOT, b, a, 0, SITE) == b",
    "redux.sync.add": "REDUCE_WARP(b, a, ours + theirs, SITE)",
    "redux.sync.min": "REDUCE_WARP(b, a, ours < theirs ? ours : theirs, SITE)",
    "redux.sync.max": "REDUCE_WARP(b, a, ours > theirs ? ours : theirs, SITE)",
}
FLOAT = _BOTH | {
    "mul": "a * b",
    "div": "a / b",
    "fma": "MATH(fma)(a, b, c)",
    "rcp": "1 / a",
    "sqrt": "MATH(sqrt)(a)",
    "rsqrt": "1 / MATH(sqrt)(a)",
    "abs": "MATH(fabs)(a)",
    "min": "MATH(fmin)(a, b)",
    "max": "MATH(fmax)(a, b)",
    "copysign": "MATH(copysign)(b, a)",
    "ex2": "MATH(exp2)(a)",
    "lg2": "MATH(log2)(a)",
    "setp.ne": "a < b || a > b",
    "setp.num": "a == a && b == b",
    "setp.nan": "a != a || b != b",
    **{f"setp.{name}u": f"a != a || b != b || a {sign} b" for name, sign in _ORDERS.items()},
    "testp.finite": "__builtin_isfinite(a)",
    "testp.infinite": "__builtin_isinf(a) != 0",
    "testp.notanumber": "a != a",
}
OPERAND_TYPES = {  # the result's first, by name or by opcode
    "mul.wide": "WIDE T T",
    "mad.wide": "WIDE T T WIDE",
    "selp": "T T T pred",
    "setp": "pred T T",
    "testp": "pred T",
    "shl": "T T u32",
    "shr": "T T u32",
    "popc": "u32 T",
    "clz": "u32 T",
    "bfind": "u32 T",
    "bfe": "T T u8 u8",
    "bfi": "T T T u8 u8",
    "vote": "T pred u32",
    "redux": "T T u32",
}
ATOMIC = {  # what replaces the old value a
    **{name: INTEGER[name] for name in ("add", "min", "max", "and", "or", "xor")},
    "exch": "b",
    "cas": "a == b ? c : a",
}
_ROUNDINGS = {"rz": "TO_ZERO", "rm": "DOWN", "rp": "UP"}
_TO_WHOLE = {"rni": "rint", "rzi": "trunc", "rmi": "floor", "rpi": "ceil"}
_SPACES = "global", "shared", "local", "const", "param"
# Here every result is exact to the last bit, and every access is seen at once by all.
_NO_EFFECT = {"rn", "approx", "full", "uni", "nc", "relaxed", "cta", "gpu", "sys", "gl"}


def _c_type(kind: str) -> str:
    return kind.replace("b", "u")


def _bits(kind: str) -> int:
    return 1 if kind == "pred" else int(kind[1:])


class Translation:
    """One instruction. A register is a u64 of bits, and `name` gives the C for any operand."""

    def __init__(self, instruction: Instruction, site: int, name: Callable[[str], str]) -> None:
        self.instruction, self.site, self.name = instruction, site, name
        self.operands, self.type = instruction.operands, (instruction.types or ["b32"])[-1]
        self.unread = [word for word in instruction.modifiers if word not in _NO_EFFECT]
        self.flushes = bool(self.take("ftz"))

    def c(self) -> str:
        code = getattr(self, f"_{self.instruction.opcode}", self.arithmetic)()
        if self.unread or {"f16", "b128"} & set(self.instruction.types):
            raise NotImplementedError
        guard = self.instruction.guard
        return f"if ({self.name(guard)}) {{ {code} }}" if guard else f"{{ {code} }}"

    def take(self, *modifiers: str) -> str | None:
        """Return whichever of these the instruction has, and count it as understood."""
        found = next((word for word in self.unread if word in modifiers), None)
        self.unread = [word for word in self.unread if word != found]
        return found

    def read(self, operand: str, kind: str) -> str:
        if kind[0] != "f":
            return f"({_c_type(kind)}){self.name(operand)}"
        value = f"as_{kind}({self.name(operand)})"
        return f"flushed({value})" if self.flushes and kind == "f32" else value

    def write(self, operand: str, kind: str, value: str) -> str:
        if operand == "_":
            return ""
        if kind[0] != "f":
            return f"{self.name(operand)} = ({_c_type(kind)})({value});"
        if self.take("sat"):
            value = f"__builtin_fmin(__builtin_fmax({value}, 0), 1)"
        if self.flushes and kind == "f32":
            value = f"flushed({value})"
        return f"{self.name(operand)} = bits_of_{kind}({value});"

    def compute(self, expression: str, kinds: list[str]) -> str:
        """Name the operands a, b, c and d, and write an expression of them to the first."""
        result, *inputs = self.operands
        lines = []
        # Being volatile keeps the arithmetic between the two changes of rounding.
        storage = "volatile" if (rounding := self.take(*_ROUNDINGS)) else "const"
        for letter, operand, kind in zip("abcd", inputs, kinds[1:], strict=False):
            lines.append(f"{storage} {_c_type(kind)} {letter} = {self.read(operand, kind)};")
        if rounding:
            lines.append(f"fesetround({_ROUNDINGS[rounding]});")
            lines.append(f"volatile {kinds[0]} rounded = {expression}; fesetround(TO_NEAREST);")
            expression = "rounded"
        return " ".join([*lines, self.write(result, kinds[0], expression)])

    def arithmetic(self) -> str:
        opcode, kind = self.instruction.opcode, self.type
        words = [word for word in self.unread if word not in (*_ROUNDINGS, "sat")]
        name = ".".join([opcode, *map(self.take, words)])
        table = FLOAT if kind[0] == "f" else INTEGER
        if name not in table:
            raise NotImplementedError
        terms = {"T": _c_type(kind), "WIDE": _c_type(f"{kind[0]}{2 * _bits(kind)}")}
        terms |= {"BITS": str(_bits(kind)), "SITE": str(self.site)}
        kinds = OPERAND_TYPES.get(name) or OPERAND_TYPES.get(opcode, "T T T T")
        expression = re.sub(r"\w+", lambda word: terms.get(word[0], word[0]), table[name])
        expression = re.sub(r"MATH\((\w+)\)", r"__builtin_\1" + "f" * (kind == "f32"), expression)
        return self.compute(expression, [terms.get(each, each) for each in kinds.split()])

    def _cvt(self) -> str:
        to, source = self.instruction.types
        value = "a"
        if whole := self.take(*_TO_WHOLE):
            value = f"__builtin_{_TO_WHOLE[whole]}(a)"
        if source[0] == "f" and to[0] != "f":
            value = f"saturated_{to[0]}({value}, {_bits(to)}, {_bits(source)})"
        return self.compute(f"({_c_type(to)}){value}", [to, source])

    def _mov(self) -> str:
        """It also packs several registers into one, or unpacks them."""
        results, inputs = (split(operand.strip("{}")) for operand in self.operands)
        if self.type == "pred":
            return self.write(results[0], "pred", self.name(inputs[0]))
        given, taken = _bits(self.type) // len(inputs), _bits(self.type) // len(results)
        parts = (f"(u64){self.read(x, f'b{given}')} << {given * i}" for i, x in enumerate(inputs))
        writes = (self.write(x, f"b{taken}", f"a >> {taken * i}") for i, x in enumerate(results))
        return f"const u64 a = {' | '.join(parts)}; {' '.join(writes)}"

    # Memory. A shared address is an offset, and every other one is the host's.

    def pointer(self, operand: str, count: int, access: str) -> str:
        """Declare `at`, which points to so many values."""
        base, _, offset = operand.strip("[] ").partition("+")
        address, space = f"{self.name(base.strip())} + {offset or 0}", self.take(*_SPACES)
        if space != "param":
            check = "checked_shared" if space == "shared" else "checked"
            address = f"{check}({address}, {count * _bits(self.type) // 8}, {access}, {self.site})"
        return f"{self.in_memory}* at = ({self.in_memory}*)({address});"

    @property
    def in_memory(self) -> str:
        return _c_type(self.type.replace("f", "u"))

    def _ld(self) -> str:
        self.take("v2", "v4")
        results, access = split(self.operands[0].strip("{}")), self.access("READ")
        loads = (self.write(each, self.in_memory, f"at[{i}]") for i, each in enumerate(results))
        return self.pointer(self.operands[1], len(results), access) + " ".join(loads)

    def _st(self) -> str:
        self.take("v2", "v4")
        values, access = split(self.operands[1].strip("{}")), self.access("WRITE")
        stores = (f"at[{i}] = {self.name(each)};" for i, each in enumerate(values))
        return self.pointer(self.operands[0], len(values), access) + " ".join(stores)

    def access(self, plain: str) -> str:
        return f"VOLATILE_{plain}" if self.take("volatile") else plain

    def _atom(self) -> str:
        result, address, *inputs = self.operands
        update, kind = self.take(*ATOMIC), self.type
        if update is None:
            raise NotImplementedError
        named = "".join(f", {x} = {self.read(y, kind)}" for x, y in zip("bc", inputs, strict=False))
        return (
            f"maybe_switch_lanes(); {self.pointer(address, 1, 'ATOMIC')} "
            f"const {_c_type(kind)} a = *({_c_type(kind)}*)at{named}; "
            f"*({_c_type(kind)}*)at = {ATOMIC[update]}; {self.write(result, kind, 'a')}"
        )

    def _red(self) -> str:
        self.operands = ["_", *self.operands]
        return self._atom()

    def _cvta(self) -> str:
        sign, space = "-" if self.take("to") else "+", self.take(*_SPACES)
        shift = f"{sign} (u64)running.shared" if space == "shared" else ""
        return self.compute(f"a {shift}", [self.type] * 2)

    def _membar(self) -> str:
        return ""

    # Lanes that meet.

    def _bar(self) -> str:
        self.take("sync")
        if self.take("warp"):
            return f"meet_warp(SYNC, {self.name(self.operands[0])}, 0, 0, {self.site});"
        if self.operands != ["0"]:
            raise NotImplementedError
        return f"meet_block({self.site});"

    _barrier = _bar

    def _shfl(self) -> str:
        self.take("sync")
        (value, _, is_in_range), *inputs = self.operands[0].partition("|"), *self.operands[1:]
        word, step, bounds, mask = map(self.name, inputs)
        mode = self.take("up", "down", "bfly", "idx").upper()
        return (
            f"const int from = shuffle_source(SHUFFLE_{mode}, {step}, {bounds}); "
            f"const u32 a = meet_warp(SHUFFLE, {mask}, {word}, from, {self.site}); "
            + self.write(value.strip(), "b32", "a")
            + self.write(is_in_range.strip() or "_", "pred", "from != OWN_LANE")
        )

    # Control.

    def _bra(self) -> str:
        return f"goto {self.name(self.operands[0])};"

    def _call(self) -> str:
        (function,) = (each for each in self.operands if each[0] != "(")
        passed = [name for each in self.operands if each[0] == "(" for name in split(each[1:-1])]
        return f"{self.name(function)}({', '.join(self.name(name) for name in passed if name)});"

    def _ret(self) -> str:
        return "return;"

    def _trap(self) -> str:
        return f'fault("trap", {self.site});'
