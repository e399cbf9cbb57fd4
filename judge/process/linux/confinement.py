"""Puts the parts of the sandbox together around one program."""

import os

from judge.process.linux import landlock, libc, seccomp

_NO_NEW_PRIVILEGES = 38
_CAPABILITY_VERSION = 0x20080522
_READ_ANY_FILE = 1 << 2  # root keeps this one, to reach a toolchain in another user's home
_USES_OF_A_RULESET = 200  # each use adds a rule for the program's own files under /proc

_Paths = tuple[str, ...]


class Confinement:
    """Prepared in the launcher, which keeps the costly parts for the next run of a program."""

    def __init__(self) -> None:
        self._abi = landlock.abi()
        self._filtering = seccomp.is_available()
        scoped = self._abi >= landlock.SIGNAL_SCOPE_ABI
        self._filter = seccomp.Filter(None) if self._filtering and scoped else None
        self._rulesets: dict[tuple[_Paths, ...], landlock.Ruleset] = {}
        self._ruleset: landlock.Ruleset | None = None
        self._uses = 0
        self._capabilities = _kept_capabilities()

    def prepare(self, readable: _Paths, writable: _Paths, hidden: _Paths) -> None:
        if not self._abi:
            return
        self._uses += 1
        if self._uses > _USES_OF_A_RULESET or len(self._rulesets) > 4:
            self.forget()
        policy = readable, writable, hidden
        if policy not in self._rulesets:
            ruleset = self._rulesets[policy] = landlock.Ruleset(self._abi)
            hidden = tuple(map(os.path.realpath, hidden))
            for path in readable:
                ruleset.allow_reading(path, hidden)
            for path in writable:
                ruleset.allow_writing(path)
        self._ruleset = self._rulesets[policy]

    def forget(self) -> None:
        """Rules hold on to inodes, so they must be made anew when a path has been replaced."""
        self._uses = 0
        while self._rulesets:
            self._rulesets.popitem()[1].close()

    def enter(self) -> None:
        """Runs in the child."""
        libc.prctl(_NO_NEW_PRIVILEGES, 1)
        libc.call("capset", libc.pack((4, _CAPABILITY_VERSION), (4, 0)), self._capabilities)
        if self._ruleset:
            self._ruleset.allow_own_process_files(os.getpid())
            self._ruleset.enforce()
        if self._filtering:
            (self._filter or seccomp.Filter(os.getpid())).enforce()


def _kept_capabilities() -> bytes:
    status = libc.read_proc("self/status")
    kept = int(status.partition(b"CapEff:")[2].split()[0], 16) & _READ_ANY_FILE
    return libc.pack((4, kept), (4, kept), (16, 0))
