"""Adds up the memory of a program's processes at one moment."""

from judge.process.linux import libc

_SMALL_HELPERS_KIB = 1024  # such as a compiler's driver: not worth a walk through every page
_FREE_KERNEL_KIB = 4096  # of page tables and buffers: more than an ordinary program has


class Footprint:
    def __init__(self) -> None:
        self.stack_kib = 0
        self._resident: dict[int, int] = {}
        self._unshared: dict[int, int] = {}
        self._highest = self._shared = self._elsewhere = self._tables = 0

    def add(self, task: int, *, is_borrowed: bool) -> None:
        """One task of each process. Between `vfork` and `exec`, its memory is its parent's."""
        status = libc.read_proc(f"{task}/status")
        self._highest = max(self._highest, libc.field(status, b"VmHWM"))
        self.stack_kib = max(self.stack_kib, libc.field(status, b"VmStk"))
        if is_borrowed:
            return
        self._resident[task] = libc.field(status, b"VmRSS")
        self._unshared[task] = self._resident[task] - libc.field(status, b"RssFile")
        self._shared = max(self._shared, libc.field(status, b"RssShmem"))
        self._elsewhere += libc.field(status, b"VmSwap") + libc.field(status, b"HugetlbPages")
        self._tables += libc.field(status, b"VmPTE")

    def peak_kib(self, earlier_peak: int, shared_mappings: int, buffers: int) -> int:
        peak, resident, unshared = max(earlier_peak, self._highest), self._resident, self._unshared
        elsewhere = self._elsewhere + max(shared_mappings - self._shared, 0)
        elsewhere += max(self._tables + buffers - _FREE_KERNEL_KIB, 0)
        total = sum(resident.values())
        largest = max(resident, key=resident.__getitem__, default=0)
        if (besides := sum(unshared.values()) - unshared.get(largest, 0)) < _SMALL_HELPERS_KIB:
            total = resident.get(largest, 0) + besides
        elif total + elsewhere > peak:
            # Forked processes share pages; the proportional size counts each page once.
            total = sum(
                libc.field(libc.read_proc(f"{task}/smaps_rollup"), b"Pss") or size
                for task, size in resident.items()
            )
        return max(peak, total + elsewhere)
