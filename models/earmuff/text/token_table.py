"""Remembers what each token reads as, and looks up a whole batch with no Python work for a known one."""

import os
import threading
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from earmuff.arrays import Ints, bounds_of, ranges

_SLOT_BITS = 19
_ROOM = 1 << 19
# A token of up to 16 bytes is its own key, as two integers; a longer one is read anew each time.
_KEY_BYTES = 16
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_SCATTER = np.uint64(0x9E3779B97F4A7C15)


class TokenTable:
    """A direct-mapped cache: a token that loses its slot to another is simply read again."""

    def __init__(self, rows_of: Callable[[str], bytes], columns: int, halvings: int = 0) -> None:
        self._bits = _SLOT_BITS - halvings
        self._room = _ROOM >> halvings
        self._rows_of = rows_of
        self._rows = np.empty((self._room, columns), np.int32)
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._lock = threading.Lock()
        # For each slot: the two halves of the key, the first row and the number of rows.
        self._slots = np.zeros((1 << self._bits, 4), np.uint64)
        self._filled = 0
        self._process = os.getpid()

    def look_up(self, data: bytearray, starts: Ints, ends: Ints) -> Ints:
        """The rows of every token, one token after another."""
        low, high = _keys(data, starts, ends - starts)
        slots = _slots_of(low, high, self._bits)
        if self._process != os.getpid():
            # A fork may have caught another thread half-way through a change, with the lock held.
            self._start_afresh()
        with self._lock:
            if self._filled > self._room:
                self._slots[:], self._filled = 0, 0
            found = self._slots.take(slots, 0)
            missing = np.flatnonzero(
                (found[:, 0] != low) | (found[:, 1] != high) | (ends - starts > _KEY_BYTES)
            )
            if len(missing):
                found[missing, 0], found[missing, 1] = low[missing], high[missing]
                found[missing, 2:] = self._read(data, starts[missing], ends[missing])
                short = missing[(ends - starts)[missing] <= _KEY_BYTES]
                self._slots[slots[short]] = found[short]
            firsts, counts = found.view(np.int64)[:, 2:].T
            return self._rows.take(ranges(firsts, counts), 0)

    def _read(self, data: bytearray, starts: Ints, ends: Ints) -> Ints:
        """Stores the rows of each different token, and gives the first row and their number for all."""
        text, numbers = data.decode("latin-1"), dict[str, int]()
        which = [
            numbers.setdefault(text[start:end], len(numbers))
            for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
        ]
        packed = list(map(self._rows_of, numbers))
        rows = np.frombuffer(b"".join(packed), np.int32).reshape(-1, self._rows.shape[1])
        counts = np.fromiter(map(len, packed), np.int64) // self._rows[0].nbytes
        first, self._filled = self._filled, self._filled + len(rows)
        if self._filled > len(self._rows):
            self._rows = np.resize(self._rows, (self._filled, rows.shape[1]))
        self._rows[first : self._filled] = rows
        return np.column_stack((first + bounds_of(counts)[:-1], counts))[which]


def _slots_of(low: NDArray[np.uint64], high: NDArray[np.uint64], bits: int) -> Ints:
    """Fibonacci hashing: multiplying scatters a key's bits, and the topmost of them name its slot."""
    return ((low ^ high * _SCATTER) * _SCATTER >> np.uint64(64 - bits)).view(np.int64)


def _keys(data: bytearray, starts: Ints, lengths: Ints) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """Each token's first eight bytes and its next eight, as integers, with zeros past its end.

    >>> low, high = _keys(bytearray(b"ab c"), starts=np.array([0, 3]), lengths=np.array([2, 1]))
    >>> [hex(key) for key in low], high.tolist()
    (['0x6261', '0x63'], [0, 0])
    """
    # Eight bytes from every position, as one overlapping view.
    eights = np.ndarray((len(data) + 8,), "<u8", data + bytes(_KEY_BYTES), strides=(1,))
    low = eights[starts] & _FIRST_BYTES.take(lengths, mode="clip")
    return low, eights[starts + 8] & _FIRST_BYTES.take(lengths - 8, mode="clip")
