"""Wrong solutions with the hint that each must get, and some that must get none."""

from tests.support import CORRECT, SORTS
from tests.support.cases import CASES, CORRECT_JAVA, CORRECT_NODE, GETS, SHORT, Case, writes

READ = "import sys\nread = sys.stdin.readline\nread()\n"
C = "#include <stdio.h>\nint main(void) {{ int n; {} }}"
JAVA_WRITER = CORRECT_JAVA.replace("System.out.", "out.").replace(
    "/* pause */", "java.io.PrintWriter out = new java.io.PrintWriter(System.out);"
)
UNSYNCED = """
#include <iostream>
int main() {
    std::ios::sync_with_stdio(false);
    std::cin.tie(nullptr);
    int n;
    std::cin >> n;
    std::cout << "get 1\\n";
    std::cin >> n;
}
"""
UNLIMITED = "import sys\nsys.setrecursionlimit(10**9)\n"
DEADLOCK = "ILE deadlock"
SHELL = 'format = 1\n[languages.sh]\nextensions = [".sh"]\nrun = ["sh", "{source}"]\n'


def batch(code, ruling, says="", **more):
    files = {"t/1.in": "3\n", "t/1.out": "7\n", "test.ans": "7\n", "test.in": "3\n"}
    return Case(code, ruling, says, problem="t", test="3\n", files=files, **more)


HINTS = {
    "python flush": Case(
        READ + "print('swap 1 2')\nprint('get 3')\nread()",
        DEADLOCK,
        'query 2, the solution wrote "get 3" but did not flush it, so it never arrived. Use print(',
    ),
    "flush forgotten later on": Case(
        READ + "print('get 1', flush=True)\nread()\nprint('get 2')\nread()", DEADLOCK, '"get 2"'
    ),
    "c flush": Case(
        C.format('scanf("%d", &n); printf("get %d\\n", n); scanf("%d", &n);'),
        DEADLOCK,
        '"get 5" but did not flush it, so it never arrived. Call fflush(stdout)',
        name="sol.c",
    ),
    "unsynced streams": Case(UNSYNCED, DEADLOCK, '"get 1" but did not flush it', name="sol.cpp"),
    "java writer": Case(
        JAVA_WRITER,
        DEADLOCK,
        '"get 1" but did not flush it, so it never arrived. Call flush() on your writer',
        name="Flag.java",
    ),
    "java writer that is never flushed": Case(
        JAVA_WRITER.replace("while (", 'out.println("Sorted!"); while (low > 1 && '),
        "WA early-exit",
        '"Sorted!", but ended without flushing it',
        name="Flag.java",
    ),
    "a buffer that cannot be seen": Case(
        READ + "kept = ['get 1']\ndef flush(): print(*kept, flush=True)\nread()",
        DEADLOCK,
        "No rerun could tell",
    ),
    "a language that cannot be asked": Case(
        "read n; read n",
        DEADLOCK,
        "No rerun could tell",
        name="sol.sh",
        files={"judge.toml": SHELL},
    ),
    "endl redefined": Case(
        UNSYNCED.replace("int main", "#define endl '\\n'\nint main"),
        DEADLOCK,
        "Call std::cout.flush()",
        name="sol.cpp",
    ),
    "flushes, but reads a count of cases": Case(
        UNSYNCED.replace(">> n;", ">> n >> n;").replace('\\n"', '" << std::endl'),
        DEADLOCK,
        "The solution reads more than was sent.",
        name="sol.cpp",
    ),
    "a query on stderr": Case(
        READ + "print('get 1', file=sys.stderr)\nread()", DEADLOCK, "to stderr, and nothing to"
    ),
    "an unflushed query that is echoed on stderr": Case(
        READ + "print('get 1')\nprint('get 1', file=sys.stderr)\nread()", DEADLOCK, "did not flush"
    ),
    "a buffer of its own": Case(
        READ + "out = open(1, 'w')\nout.write('get 2\\n')\nread()", DEADLOCK, '"get 2" but did not'
    ),
    "opens input.txt": Case("open('input.txt')", "RTE exit-code", "empty folder of its own"),
    "a thread dies": Case(
        "import threading\nthreading.Thread(target=lambda: [][0]).start()",
        "WA early-exit",
        "threads died: IndexError",
    ),
    "another problem's answer line": Case(writes(b"! 0 0 1\n"), "WA bad-query", 'no "!" line'),
    "no newline": Case(writes(b"get 1"), DEADLOCK, '"get 1" with no newline'),
    "reply to swap": Case(writes(b"swap 1 2\n"), DEADLOCK, '"swap" has no reply'),
    "reply to an unflushed swap": Case(
        READ + "print('swap 1 2')\nread()", DEADLOCK, '"swap" has no reply'
    ),
    "java reply to swap": Case(
        JAVA_WRITER.replace(
            "while (", 'out.println("swap 1 2"); out.flush(); in.nextInt(); while ('
        ),
        DEADLOCK,
        '"swap" has no reply',
        name="Flag.java",
    ),
    "node reply to swap": Case(
        CORRECT_NODE.replace("/* pause */", 'console.log("swap 1 2"); await read();'),
        DEADLOCK,
        '"swap" has no reply',
        name="sol.js",
    ),
    "reads the array": Case("input()\ninput()", DEADLOCK, "reads more than was sent"),
    "reads to the end": Case("import sys\nsys.stdin.read()", DEADLOCK, "stdin.read() waits"),
    "reads byte by byte": Case(
        C.format("char c; while (fread(&c, 1, 1, stdin)) n++;"),
        DEADLOCK,
        "reads more than was sent",
        name="sol.c",
    ),
    "scanf skips white space": Case(
        C.format('scanf("%d\\n", &n);'), DEADLOCK, "Remove it from the format", name="sol.c"
    ),
    "such a scanf that also wants too much": Case(
        C.format('scanf("%d %d\\n", &n, &n);'), DEADLOCK, "reads more than was sent", name="sol.c"
    ),
    "a comment on the line that reads": Case(
        "input()\ninput()  # not sys.stdin.read()", DEADLOCK, "reads more than was sent"
    ),
    "writes before reading": Case(
        "print('get 1', flush=True)\ninput()\nprint('Sorted!')",
        "WA wrong-answer",
        'wrote "get 1" before it read the judge\'s first line, "5"',
    ),
    "spins after the end": CASES["sorts, then spins"]._replace(says="did not exit"),
    "reads after the end": Case(CORRECT + "input()", "RTE exit-code", "did not exit"),
    "asks after the end": CASES["sorts, then another query"]._replace(says="did not exit"),
    "0-based": Case(writes(b"get 0\n"), "WA bad-query", "counts from 1"),
    "debug text": Case(
        CORRECT.replace("    value =", "    print('low is', low, flush=True)\n    value ="),
        "WA bad-query",
        '"low is 1" this test passes. The judge reads all of stdout',
    ),
    "debug text at the end": CASES["sorts, then a word"]._replace(says="stderr"),
    "debug text in c": Case(
        C.format('puts("start\\nSorted!");'), "WA bad-query", "fprintf", name="sol.c", test="1\n0\n"
    ),
    "a label in a batch": batch("print('answer: 7')", "WA wrong-answer", '"answer:" this test'),
    "a line in a batch": batch("print('n 3\\n7')", "WA wrong-answer", '"n 3" this test passes'),
    "reads past the input": batch(
        "import sys\nfor _ in 1, 2: int(sys.stdin.readline())",
        "RTE exit-code",
        "more than the input",
    ),
    "a refused file": batch("open('/etc/passwd')", "RTE exit-code", "solution read /etc/passwd"),
    "a refused file in c": batch(
        C.format('fscanf(fopen("/etc/passwd", "r") ?: (exit(3), stdin), "%d", &n);').replace(
            "#include", "#include <stdlib.h>\n#include"
        ),
        "RTE exit-code",
        "solution read /etc/passwd",
        name="sol.c",
    ),
    "a refused file in place of stdin": batch(
        C.format('freopen("/", "r", stdin); puts("0");'),
        "WA wrong-answer",
        "The sandbox refused to let the solution read",
        name="sol.c",
    ),
    "a refused socket": batch("import socket\nsocket.socket()", "RTE exit-code", "a socket"),
    "a runtime that complains of a refusal on stdout": batch(
        "import os, socket\ntry: socket.socket()\n"
        "except OSError: os.write(1, b'no network\\n')\nprint(7)",
        "WA wrong-answer",
        "The sandbox refused",
    ),
    "sorted!": Case(SORTS + "print('sorted!')", "WA bad-query", 'write "Sorted!", not "sorted!"'),
    "Sorted": Case(SORTS + "print('Sorted')", "WA bad-query", 'Did you mean "Sorted!"'),
    "GET": Case(writes(b"GET 1\n"), "WA bad-query", 'write "get", not "GET"'),
    "get1": Case(writes(b"get1\n"), "WA bad-query", 'a space after "get"'),
    "over the limit": Case(
        GETS.format(3).replace("print('Sorted!')", "print('swap 1 2\\nswap 2 3\\n' * 4)"),
        "WA query-limit",
        '8 "swap", 3 "get". 8 were exact repeats, such as "get 1"',
    ),
    "python recursion": Case("def f(): f()\nf()", "RTE exit-code", "setrecursionlimit"),
    "python recursion with a raised limit": Case(
        UNLIMITED + "def f(n): f(n + 1)\nf(int(input()))",
        "MLE memory-limit",
        "deep in a recursion of f",
        options=("--memory-limit", "32MB"),
    ),
    "the same in a thread of a batch solution": Case(
        UNLIMITED + "import threading\nn = int(input())\ndef f(): f()\n"
        "threading.Thread(target=f).start()",
        "MLE memory-limit",
        "deep in a recursion of f",
        problem="queue",
        test="5\n" + "K\n" * 5,
        options=("--memory-limit", "32MB", "--time-limit", "5s"),
    ),
    "c recursion": Case(
        "int f(int n) { volatile int a[9] = {n}; return f(n + 1) + a[0]; }\n" + C.format("f(0);"),
        "MLE memory-limit",
        "recursion went too deep",
        name="sol.c",
        options=("--memory-limit", "32MB"),
    ),
    "segmentation fault": Case(
        C.format("*(volatile int *)0 = 1;"), "RTE signal", "segmentation fault", name="sol.c"
    ),
    "python division": Case("1 // 0", "RTE exit-code", "divided by zero"),
    "c division": Case(
        # Not every processor traps it.
        "#include <signal.h>\n"
        + C.format('scanf("%d", &n); printf("%d", 7 / (n - 5)); raise(SIGFPE);'),
        "RTE signal",
        "divided by zero",
        name="sol.c",
    ),
}

NO_HINT = {
    "too large an index": Case(writes(b"get 6\n"), "WA bad-query"),
    "a 1-based loop that runs too far": Case(writes(b"swap 1 5\nswap 1 0\n"), "WA bad-query"),
    "not sorted": Case("input()\nprint('Sorted!')", "WA wrong-answer"),
    "an exception": CASES["raises after two queries"],
    "an endless loop": Case("input()\nwhile True: pass", "TLE cpu-time", options=SHORT),
    "a bad exit code": CASES["sorts, then exits 3"],
    "nothing": CASES["does nothing"],
    "much memory": CASES["touches 1 GB"],
    "much memory and a shallow recursion": Case(
        UNLIMITED + "def f(n): return f(n - 1) if n else b'x' * 10**9\nf(20)", "MLE memory-limit"
    ),
    "asleep": CASES["sleeps for ever"],
    "a crashed interactor": CASES["interactor raises"],
    "a wrong number": Case("print(7)", "WA wrong-answer", problem="queue", test="5\n" + "K\n" * 5),
    "a word for a number": Case(
        "print('IMPOSSIBLE')", "WA wrong-answer", problem="queue", test="5\n" + "K\n" * 5
    ),
    "an unknown command": Case(writes(b"ask 1\n"), "WA bad-query"),
    "a label on a wrong number": batch("print('answer: 8')", "WA wrong-answer"),
    "words of a refusal": batch(
        "import sys\nprint('Permission denied', file=sys.stderr)\nprint(8)", "WA wrong-answer"
    ),
    "an error in those words": batch("raise OSError('Permission denied')", "RTE exit-code"),
    "a refusal that it got over": batch(
        "try: open('/etc/passwd')\nexcept OSError: pass\nprint([][int(input())])", "RTE exit-code"
    ),
    "an empty number that is not the end": batch("input()\nint('')", "RTE exit-code"),
    "names of errors on stderr": batch(
        "import sys\nsys.exit('ZeroDivisionError, RecursionError, FileNotFoundError')",
        "RTE exit-code",
    ),
    "an error that it got over": batch(
        "import sys, traceback\ntry: 1 / 0\nexcept Exception: traceback.print_exc()\nsys.exit(1)",
        "RTE exit-code",
    ),
    "a signal of arithmetic with no zero": batch(
        "#include <signal.h>\n" + C.format("raise(SIGFPE);"), "RTE signal", name="sol.c"
    ),
    "frightening stderr": Case(
        "import sys\nprint('RecursionError', file=sys.stderr)\n" + CORRECT, "AC"
    ),
}
