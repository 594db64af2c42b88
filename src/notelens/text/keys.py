"""64-bit keys for strings, and a table that numbers them."""

from collections.abc import Sequence

import numpy as np

from notelens.core.compute import kernel
from notelens.solvers.lanes import prefetch
from notelens.text.codepoints import encode
from notelens.text.tokens import combine, extend

# A slot packs the top 36 bits of a key with its number plus one; the key's low bits choose the slot.
_NUMBER_BITS = np.uint64(2**28 - 1)
_TAKEN = np.uint64(2**63)  # set in every stored key, so that none looks like an empty slot
_SLOTS_A_KEY = 4  # at least: a sparse table finds nearly every key at the first try
_KEYS_AHEAD = 24  # whose slot is asked for early, about as many as the processor can wait on at once


def keys_of(strings: Sequence[str]) -> np.ndarray:
    """A lower-case word gets the key that the tokeniser gives it."""
    keys = np.empty(len(strings), np.uint64)
    _hash_each(*encode(strings), keys)
    return keys


class KeyTable:
    """Numbers distinct keys from 0, in the order in which they were added."""

    def __init__(self, keys: np.ndarray | None = None) -> None:
        self.keys = np.empty(0, np.uint64)
        self.slots = np.zeros(16, np.uint64)
        if keys is not None:
            self.add(keys)

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, keys: np.ndarray) -> np.ndarray:
        """Each key's number, or -1."""
        numbers = np.empty(len(keys), np.int32)
        _find_each(self.slots, keys, numbers)
        return numbers

    def add(self, keys: np.ndarray) -> np.ndarray:
        """Each key's number, new keys included."""
        numbers = np.empty(len(keys), np.int32)
        done = 0
        while done < len(keys):
            if _SLOTS_A_KEY * len(self) >= len(self.slots):
                self.slots = np.zeros(_SLOTS_A_KEY * len(self.slots), np.uint64)
                _add_each(self.slots, self.keys, 0, np.empty(len(self), np.int32), np.empty_like(self.keys))
            added = np.empty(min(len(self.slots) // _SLOTS_A_KEY - len(self), len(keys) - done), np.uint64)
            read, new = _add_each(self.slots, keys[done:], len(self), numbers[done:], added)
            self.keys = np.concatenate([self.keys, added[:new]])
            done += read
        return numbers


@kernel
def _hash_each(chars: np.ndarray, starts: np.ndarray, keys: np.ndarray) -> None:
    for string in range(len(keys)):
        key = np.uint64(0)
        for at in range(starts[string], starts[string + 1]):
            key = extend(key, chars[at])
        keys[string] = combine(key, np.uint64(0))


@kernel
def _place(slots: np.ndarray, key: np.uint64) -> np.uint64:
    mask = np.uint64(len(slots) - 1)
    at = key & mask
    # One test for "taken, and by another key", so that a hit and a miss take the same branch.
    while min(slots[at], slots[at] ^ (key & ~_NUMBER_BITS)) > _NUMBER_BITS:
        at = (at + np.uint64(1)) & mask
    return at


@kernel
def find(slots: np.ndarray, key: np.uint64) -> np.int64:
    """In a kernel: the key's number in a `KeyTable`'s slots, or -1."""
    return np.int64(slots[_place(slots, key | _TAKEN)] & _NUMBER_BITS) - 1


@kernel
def _find_each(slots: np.ndarray, keys: np.ndarray, numbers: np.ndarray) -> None:
    mask = np.uint64(len(slots) - 1)
    for at in range(len(keys)):
        prefetch(slots, np.int64(keys[min(at + _KEYS_AHEAD, len(keys) - 1)] & mask))
        numbers[at] = find(slots, keys[at])


@kernel
def _add_each(
    slots: np.ndarray, keys: np.ndarray, known: int, numbers: np.ndarray, added: np.ndarray
) -> tuple[int, int]:
    """Stop when `added` is full. Return how many keys were read and how many were new."""
    new = 0
    for at in range(len(keys)):
        key = keys[at] | _TAKEN
        place = _place(slots, key)
        if not slots[place]:
            if new == len(added):
                return at, new
            added[new] = keys[at]
            new += 1
            slots[place] = (key & ~_NUMBER_BITS) | np.uint64(known + new)
        numbers[at] = np.int64(slots[place] & _NUMBER_BITS) - 1
    return len(keys), new
