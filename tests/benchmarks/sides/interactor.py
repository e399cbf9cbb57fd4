#!/usr/bin/env python3
"""sort-012 for other judges. Each side's copy ends with a call of the function that it needs."""

import sys


def play(test, queries, replies):
    n, *a = map(int, test.split())
    a.insert(0, 0)
    replies.write(b"%d\n" % n)
    replies.flush()
    for used, line in enumerate(queries, 1):
        words = line.split()
        if words == [b"Sorted!"]:
            return a == sorted(a)
        if used > 2 * n:
            return False
        if len(words) == 2 and words[0] == b"get" and 1 <= (i := int(words[1])) <= n:
            replies.write(b"%d\n" % a[i])
            replies.flush()
        elif len(words) == 3 and words[0] == b"swap":
            i, j = int(words[1]), int(words[2])
            if not (1 <= i <= n and 1 <= j <= n):
                return False
            a[i], a[j] = a[j], a[i]
        else:
            return False
    return False


def on_standard_streams(accepted, rejected):
    with open(sys.argv[1], "rb") as test, open(1, "wb") as replies:
        sys.exit(accepted if play(test.read(), sys.stdin.buffer, replies) else rejected)


def on_fifos():
    with open(sys.argv[1], "rb") as queries, open(sys.argv[2], "wb") as replies:
        print(int(play(sys.stdin.buffer.read(), queries, replies)))
    print("done", file=sys.stderr)
