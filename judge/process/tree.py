"""What the launcher needs to know about a process tree, on any system."""

import os
import sys

BUSY = "busy"
READING = "reading"  # nothing but more input can wake it
WRITING = "writing"  # held up by a full pipe
ASLEEP = "asleep"


def is_portable() -> bool:
    """Whether to do without Linux-only calls. This is the one place that decides."""
    return sys.platform != "linux" or bool(os.environ.get("JUDGE_PORTABLE"))


class Tree:
    """One program and all that it starts. `status` is set once its first process has ended."""

    sample_every = 0.02
    is_traced = False

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.status: int | None = None  # the exit code, or minus the signal
        self.cpu = 0.0
        self.memory_kib = 0
        self.stack_kib = 0
        self.tasks = 1  # processes and threads
        self.starved = False  # the machine has refused it one more

    @staticmethod
    def enter() -> None:
        """Runs in the child, before the program replaces it."""

    def collect(self) -> bool:
        """Handles what has happened, without waiting. False once no process is left."""
        raise NotImplementedError

    def sample(self) -> None:
        """Brings `cpu` and `memory_kib` up to date."""
        raise NotImplementedError

    def activity(self) -> tuple[str, int]:
        """One of the states above, and a number that changes whenever the program runs."""
        raise NotImplementedError

    def unlinked_bytes(self, folders: tuple[str, ...]) -> int:
        """The size of the files that it has deleted from these folders and still holds."""
        return 0

    def failed_calls(self) -> tuple[tuple[object, ...], ...]:
        return ()

    def signal(self, number: int) -> None:
        """Sends it to the thread that is at work, where that can be seen."""
        if self.status is None:
            os.kill(self.pid, number)

    def kill(self) -> None:
        raise NotImplementedError
