import os
import subprocess

from tests.support import JUDGE


def test_claims_spread_over_the_cores():
    # More claims than cores, since other tests hold some at the same time.
    script = (
        "import os\nfrom judge.process import cores\n"
        "with cores.claim():\n    print(*os.sched_getaffinity(0), flush=True)\n    input()"
    )
    allowed = set(sorted(os.sched_getaffinity(0))[:2])
    script = f"import os\nos.sched_setaffinity(0, {allowed})\n{script}"
    holders = [subprocess.Popen([JUDGE[0], "-c", script], stdin=-1, stdout=-1) for _ in range(10)]
    taken = [int(holder.stdout.readline()) for holder in holders]
    for holder in holders:
        holder.communicate(b"\n")
    assert set(taken) == allowed
