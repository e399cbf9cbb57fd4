"""What a program may use."""

from typing import NamedTuple

from judge.units import MIB

NEAR_MISS = 1.5  # a run within this factor of the time limit is let finish, and is tried again


class Limits(NamedTuple):
    time: float = 2.0
    memory: int = 256 * MIB
    output: int = 64 * MIB
