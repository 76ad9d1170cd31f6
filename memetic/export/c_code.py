"""The functions of a C export. `$` stands for the model's name and an underscore.

They read the stream of `svm/packed/stream.py` once, from start to end.
"""

from collections.abc import Callable
from textwrap import indent

import numpy as np

from memetic.svm.calibration import Calibration
from memetic.svm.packed.packing import Packing

MOST_ON_STACK = 1024  # scaled features, if the vectors are sparse; more are scaled anew at each use

READER = """
/* The 32 bits from bit `at` on. */
#define $PEEK(at) ($stream[(at) >> 5] >> ((at) & 31) | $stream[((at) >> 5) + 1] << 1 << (~(at) & 31))

/* The next exponential Golomb code. */
static inline uint32_t $next(uint32_t *at, unsigned order) {
    const uint32_t ahead = $PEEK(*at);
    unsigned zeros = 0;
    uint32_t start, top;
#ifdef __GNUC__
    zeros = (unsigned)__builtin_ctzl(ahead);
#else
    while (!(ahead >> zeros & 1)) zeros++;
#endif
    start = *at + zeros + 1;
    top = (uint32_t)1 << (zeros + order);
    *at = start + zeros + order;
    return ($PEEK(start) & (top - 1)) + top - ((uint32_t)1 << order);
}

static int32_t $signed(uint32_t zigzag) { return (int32_t)(zigzag >> 1) ^ -(int32_t)(zigzag & 1); }
"""


class Code:
    """`cell(table, index)` spells one number of a table."""

    def __init__(self, packing: Packing, cell: Callable[[str, str], str]) -> None:
        self._packing, self._stream, self._cell, self._tables = packing, packing.stream, cell, packing.tables()
        self._kernel, self._n_classes = packing.expansion.kernel, packing.expansion.n_classes
        self._width, self._n_pairs = len(packing.scaler.columns), len(packing.expansion.bias)
        self._is_sparse = self._stream.is_list("entry")
        self._keeps_x = not self._is_sparse or self._width <= MOST_ON_STACK
        self._f = "f" if packing.real is np.float32 else ""

    def functions(self, calibration: Calibration, value: str) -> str:
        """`value` is the type that a regression returns."""
        ending = (
            [self._vote(), self._probabilities(calibration)] if self._n_classes else [self._value(value, calibration)]
        )
        return "\n".join([READER, self._scaled(), self._decide(), *ending])

    def array_bytes(self) -> int:
        """Of the arrays on the stack."""
        size = np.dtype(self._packing.real).itemsize
        return size * (self._n_pairs + self._width * self._keeps_x) + 4 * self._width * (not self._is_sparse)

    def _number(self, value: float) -> str:
        return f"{self._packing.real(value)!s}{self._f}"

    def _next(self, part: str, field: str) -> str:
        return f"$next(&at, {int(self._stream.parts[part][field].codes.orders)})"

    def _each(self, part: str, index: str, count: int, body: list[str]) -> list[str]:
        """Loop over the places that a part holds."""
        if not self._stream.is_list(part):
            return _block(f"for ({index} = 0; {index} < {count}; {index}++)", body)
        head = f"for ({index} = 0, n = {self._next(part, 'count')}; n; n--, {index}++)"
        return _block(head, [f"{index} += {self._next(part, 'gap')};", *body])

    def _scaled(self) -> str:
        cell = self._cell
        body = [f"$real x = features[{cell('column', 'j') if 'column' in self._tables else 'j'}];"]
        if "knot" in self._tables:
            knot, height = (f"{cell(table, 'k - 1')}" for table in ("knot", "height"))
            slope = f"({cell('height', 'k')} - {height}) / ({cell('knot', 'k')} - {knot})"
            bend = [
                f"while (k < end && x >= {cell('knot', 'k')}) k++;",
                f"if (k == first) x = {cell('height', 'k')};",
                f"else if (k == end) x = {height};",
                f"else x = {height} + (x - {knot}) * {slope};",
            ]
            body += ["const uint32_t first = $first_knot[j], end = $first_knot[j + 1];", "uint32_t k = first;"]
            body += _block("if (first < end)", bend)
        body.append(f"return (x - {cell('offset', 'j')}) * {cell('slope', 'j')};")
        return _function("static $real $scaled(const float *features, uint32_t j)", body)

    def _decide(self) -> str:
        width, is_rbf = self._width, self._kernel.name == "rbf"
        x = "x[j]" if self._keeps_x else "$scaled(features, j)"
        body = [f"$real x[{width}];"] * self._keeps_x + [f"int32_t code[{width}];"] * (not self._is_sparse)
        start = ["x[j] = $scaled(features, j);"] * self._keeps_x + ["code[j] = 0;"] * (not self._is_sparse)
        start += [f"start += {x} * {x};"] * (self._is_sparse and is_rbf)
        has_lists = self._is_sparse or self._stream.is_list("alpha")
        body += ["$real start = 0;", f"uint32_t at = 0, own, left, slot, j{', n' * has_lists};"]
        body += _block(f"for (j = 0; j < {width}; j++)", start) if start else []
        bias = f"($real)$signed({self._next('bias', 'value')}) * {self._number(self._packing.bias_step)}"
        body.append(f"for (j = 0; j < {self._n_pairs}; j++) decisions[j] = {bias};")
        vector = ["$real sum = start;", *self._each("entry", "j", width, self._entry(x)), *self._weigh()]
        vectors = _block(f"for (left = {self._next('class', 'count')}; left; left--)", vector)
        body += _block(f"for (own = 0; own < {max(1, self._n_classes)}; own++)", vectors)
        return _function("static void $decide(const float *features, $real *decisions)", body)

    def _entry(self, x: str) -> list[str]:
        """Add one entry's term to the squared distance or the dot product."""
        if self._is_sparse:
            lines = [f"const int32_t c = $signed({self._next('entry', 'value')} + 1);"]
        else:
            lines = [f"const int32_t c = code[j] += $signed($next(&at, {self._cell('order', 'j')}));"]
        if "level" in self._tables:
            zero = self._cell("zero_level", "j")
            lines.append(f"const $real v = {zero} ? {self._cell('level', f'(int32_t){zero} + c')} : ($real)c;")
        else:
            lines.append("const $real v = ($real)c;")
        if self._kernel.name != "rbf":
            return [*lines, f"sum += v * {x};"]
        return [*lines, f"sum += v * (v - 2 * {x});" if self._is_sparse else "sum += (v - x[j]) * (v - x[j]);"]

    def _weigh(self) -> list[str]:
        """Turn the sum into a kernel value, and add that to the decisions."""
        kernel, f, n_classes = self._kernel, self._f, self._n_classes
        argument = f"{self._number(kernel.gamma)} * sum + {self._number(kernel.coef0)}"
        if kernel.name == "poly":
            lines = [
                f"const $real base = {argument};",
                "sum = 1;",
                f"for (j = {kernel.degree}; j; j--) sum *= base;",
            ]
        elif kernel.name == "rbf":
            lines = [f"sum = exp{f}({self._number(-kernel.gamma)} * sum);"]
        else:
            lines = [f"sum = tanh{f}({argument});"]
        alpha = self._next("alpha", "value") + " + 1" * self._stream.is_list("alpha")
        add = [f"const $real pull = sum * ($real){'$signed' * self._packing.is_signed}({alpha});"]
        if n_classes:
            add += ["if (slot < own) decisions[$PAIR(slot, own)] -= pull;"]
            add += ["else decisions[$PAIR(own, slot + 1)] += pull;"]
        else:
            add += ["decisions[0] += pull;"]
        lines.append(f"sum *= {self._number(self._packing.alpha_step)};")
        return lines + self._each("alpha", "slot", max(1, n_classes - 1), add)

    def _decided(self) -> list[str]:
        return [f"$real decisions[{self._n_pairs}];", "$decide(features, decisions);"]

    def _value(self, kind: str, calibration: Calibration) -> str:
        floor = ["if (decisions[0] < 0) return 0;"] * calibration.stops_at_zero
        body = [*self._decided(), *floor, f"return ({kind})decisions[0];"]
        return _function(f"{kind} $predict(const float *features)", body)

    def _vote(self) -> str:
        each = f"for ({{0}} = 0; {{0}} < {self._n_classes}; {{0}}++)".format
        count = [
            "uint32_t votes = 0;",
            f"{each('b')} if (a != b) votes += a < b ? decisions[$PAIR(a, b)] > 0 : decisions[$PAIR(b, a)] <= 0;",
            "if (votes > most) most = votes, best = a;",
        ]
        body = ["uint32_t a, b, best = 0, most = 0;", *self._decided(), *_block(each("a"), count), "return (int)best;"]
        return _function("int $predict(const float *features)", body)

    def _probabilities(self, calibration: Calibration) -> str:
        """`Calibration.probabilities`."""
        each = f"for ({{0}} = 0; {{0}} < {self._n_classes}; {{0}}++)".format
        shift = f"{self._cell('shift', 'a')} - {self._cell('shift', 'b')}"
        rival = [
            "if (a == b) continue;",
            "const $real decision = a < b ? decisions[$PAIR(a, b)] : -decisions[$PAIR(b, a)];",
            f"const $real log_odds = {self._number(calibration.sharpness)} * decision + {shift};",
            f"against += exp{self._f}(log_odds < -70 ? 70 : -log_odds);",
        ]
        chance = ["$real against = 1;", *_block(each("b"), rival), "total += chances[a] = (float)(1 / against);"]
        body = ["uint32_t a, b;", "float total = 0;", *self._decided(), *_block(each("a"), chance)]
        body.append(f"{each('a')} chances[a] /= total;")
        return _function("void $predict_proba(const float *features, float *chances)", body)


def _block(head: str, body: list[str]) -> list[str]:
    return [f"{head} {{", *(indent(line, "    ") for line in body), "}"]


def _function(head: str, body: list[str]) -> str:
    return "\n".join(_block(head, body)) + "\n"
