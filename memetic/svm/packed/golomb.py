"""Exponential Golomb codes, in which a small whole number takes few bits and a rare large one does no harm.

In the code of order k, `number + 2**k` has k + z bits below its leading one. It is written as z zeros, a one, and then
those bits, lowest first.
"""

from typing import NamedTuple

import numpy as np

from memetic.data.types import Array

LARGEST = 1 << 28  # of a signed number, so that a difference of two fits in 32 bits when it is coded
SAMPLE = 512  # numbers of each column, by which its order is chosen


class Codes(NamedTuple):
    """Numbers from zero up, and the order of each."""

    numbers: Array
    orders: Array | int

    def lengths(self) -> Array:
        return 2 * _low_bits(self) - self.orders + 1

    def n_bits(self) -> int:
        return int(self.lengths().sum())


def fitted(numbers: Array) -> Codes:
    """With the order that makes them shortest: one for a vector, and one for each column of a matrix."""
    sample = numbers[:: 1 + len(numbers) // SAMPLE]
    orders = range(int(sample.max(initial=0)).bit_length() + 1)
    return Codes(numbers, np.argmin([Codes(sample, order).lengths().sum(axis=0) for order in orders], axis=0))


def zigzag(signed: Array) -> Array:
    """Number 0, -1, 1, -2, 2 and so on from zero up."""
    return (signed << 1) ^ (signed >> 63)


def as_words(codes: Codes) -> Array:
    """One code after another, from the lowest bit of 32-bit words, and a spare word for the reader to look ahead."""
    low, ends = _low_bits(codes), np.cumsum(codes.lengths())
    marked = (codes.numbers + (1 << np.asarray(codes.orders)) - (1 << low)) << 1 | 1
    starts = ends - low - 1
    shifted = marked << (starts & 31)
    words = np.zeros(n_words(int(ends[-1])), np.int64)
    np.bitwise_or.at(words, starts >> 5, shifted & 0xFFFFFFFF)
    np.bitwise_or.at(words, (starts >> 5) + 1, shifted >> 32)
    return words


def n_words(n_bits: int) -> int:
    return n_bits // 32 + 2


def _low_bits(codes: Codes) -> Array:
    return np.frexp(codes.numbers + (1 << np.asarray(codes.orders)))[1].astype(np.int64) - 1
