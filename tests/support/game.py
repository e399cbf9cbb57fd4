"""One game under three kinds of referee, and solutions to it with their right verdicts."""

from tests.support.cases import Case

# The referee sends 100. "? x" gets "<", ">" or "=", at most 7 times, and "! x" ends the game.
PYTHON = """
from judge import Index, Interactor, WrongAnswer, answer, query

class Guess(Interactor):
    def interact(self, test):
        self.n, self.secret = 100, test.int()
        self.send(self.n)
        self.serve(limit=7)

    @query("?")
    def ask(self, x: Index) -> str:
        return "=" if x == self.secret else "<" if self.secret < x else ">"

    @answer("!")
    def finish(self, x: Index) -> None:
        if x != self.secret:
            raise WrongAnswer("that is not the number")
"""
# What judge does for a Python interactor, a program does itself: after the answer it ends its
# output, and looks for more from the solution.
PROGRAM = """
def play(secret):
    print(100, flush=True)
    lines = (line.split() for line in sys.stdin.buffer if line.strip())
    for asked, words in enumerate(lines):
        if len(words) != 2 or words[0] not in (b"?", b"!") or not words[1].isdigit():
            malformed("expected a query or an answer")
        x = int(words[1])
        if not 1 <= x <= 100:
            malformed("x is out of range")
        if words[0] == b"!":
            if x != secret:
                wrong("that is not the number")
            os.close(1)
            if next(lines, None):
                malformed("extra output after the answer")
            accept()
        if asked == 7:
            wrong("too many queries")
        print("=" if x == secret else "<" if secret < x else ">", flush=True)
    malformed("unexpected end of file")

play(int(open(sys.argv[1]).read()))
"""
KATTIS = """
import os, sys
def wrong(message):
    with open(sys.argv[3] + "judgemessage.txt", "w") as file:
        print(message, file=file)
    sys.exit(43)
malformed = wrong
def accept():
    sys.exit(42)
"""
TESTLIB = """
import os, sys
def end(code, *words):
    open(sys.argv[2], "w").close()
    print(*words, file=sys.stderr)
    sys.exit(code)
def wrong(message):
    end(1, "wrong answer", message)
def malformed(message):
    end(2, "wrong output format", message)
def accept():
    end(0, "ok", "guessed")
"""
REFEREES = {
    "python": (PYTHON, ()),
    "kattis": (KATTIS + PROGRAM, ("--protocol", "kattis")),
    "testlib": (TESTLIB + PROGRAM, ("--protocol", "testlib")),
}

PRELUDE = """
import os, sys, time
read = sys.stdin.readline
def say(text, end="\\n"):
    os.write(1, (text + end).encode("latin-1"))
def ask(x):
    say(f"? {x}")
    return input()
def spin():
    while True: pass
read()
"""
# In each, all the threads are blocked and one of them on a read, yet something will wake it.
TIMERFD = """
import ctypes, select
libc = ctypes.CDLL(None)
timer = libc.timerfd_create(1, 0)
libc.timerfd_settime(timer, 0, (ctypes.c_long * 4)(0, 0, 0, 300_000_000), None)
select.select([0, timer], [], [])
"""
ALARM = """
import signal
signal.signal(signal.SIGALRM, lambda *_: 1 / 0)
signal.setitimer(signal.ITIMER_REAL, 0.3)
try: read()
except ZeroDivisionError: pass
"""
POSIX_TIMER = """
import ctypes, signal
libc, timer = ctypes.CDLL(None), ctypes.c_void_p()
signal.signal(signal.SIGUSR1, lambda *_: 1 / 0)
libc.timer_create(1, (ctypes.c_int * 16)(0, 0, signal.SIGUSR1), ctypes.byref(timer))
libc.timer_settime(timer, 0, (ctypes.c_long * 4)(0, 0, 0, 300_000_000), None)
try: read()
except ZeroDivisionError: pass
"""
SLOW_EXIT = """
for _ in range(2):
    ours, theirs = os.pipe()
    if not os.fork():
        ballast = b"x" * (400 << 20)
        os._exit(0)
    os.close(theirs); os.read(ours, 1); os.wait()
"""
FIRST_THREAD_ENDS = """
import ctypes, threading
threading.Thread(target=read).start()
ctypes.CDLL(None).pthread_exit(0)
"""
SOLUTIONS = {
    "right": ("ask(50); say('! 37')", "AC"),
    "right at the query limit": ("[ask(1) for _ in range(7)]; say('! 37')", "AC"),
    "right, with CRLF and no last newline": ("say(' ? 50 \\r\\n'); read(); say('! 37', '')", "AC"),
    "right, then reads to the end": ("say('! 37'); sys.stdin.read()", "AC"),
    "wrong answer": ("say('! 36')", "WA wrong-answer"),
    "wrong answer, then crashes": ("say('! 36'); 1 / 0", "WA wrong-answer"),
    "bad query": ("ask(0)", "WA bad-query"),
    "bad bytes": ("ask('\\xff')", "WA bad-query"),
    "bad query, then spins": ("say('? 0'); spin()", "WA bad-query"),
    "bad query, then crashes": ("say('? 0'); os.abort()", "WA bad-query"),
    "over the query limit": ("[ask(1) for _ in range(8)]; say('! 37')", "WA query-limit"),
    "never reads": ("while True: say('? 1')", "WA query-limit"),
    "does nothing": ("pass", "WA early-exit"),
    "exits early": ("ask(50)", "WA early-exit"),
    "extra output": ("say('! 37'); say('bye')", "WA extra-output"),
    "a query after the answer": ("say('! 37'); ask(1)", "WA extra-output"),
    "crashes before the answer": ("ask(50); 1 / 0", "RTE exit-code"),
    "crashes in mid-line": ("say('?', ''); 1 / 0", "RTE exit-code"),
    "crashes after the answer": ("say('! 37'); os.abort()", "RTE signal"),
    "closes stdout": ("os.close(1); time.sleep(0.1)", "WA early-exit"),
    "closes stdout, then crashes": ("os.close(1); time.sleep(0.1); os._exit(4)", "RTE exit-code"),
    "does not flush": ("print('? 50'); read()", "ILE deadlock"),
    "reads too much": ("ask(50); read()", "ILE deadlock"),
    "sleeps": ("time.sleep(60)", "ILE idle"),
    "logs between naps": ("while True: print(file=sys.stderr); time.sleep(0.005)", "ILE idle"),
    "logs, then answers": ("[os.write(2, b'.') for _ in range(20_000)]; say('! 37')", "AC"),
    "polls a timerfd": (TIMERFD + "say('! 37')", "AC"),
    "reads until an alarm": (ALARM + "say('! 37')", "AC"),
    "reads until a POSIX timer": (POSIX_TIMER + "say('! 37')", "AC"),
    "waits for a child's slow exit": (SLOW_EXIT + "say('! 37')", "AC"),
    "reads too much once its timer has run out": (TIMERFD + "read()", "ILE deadlock"),
    "reads too much in its last thread": (FIRST_THREAD_ENDS, "ILE deadlock"),
    "spins": ("spin()", "TLE cpu-time"),
    "spins after the answer": ("say('! 37'); spin()", "TLE cpu-time"),
    "hogs memory": ("a = b'x' * 200_000_000; say('! 37')", "MLE memory-limit"),
}


def game_case(name, referee):
    code, expected = SOLUTIONS[name]
    source, options = REFEREES[referee]
    seconds = 0.5 if expected in ("TLE cpu-time", "ILE idle") else 5
    if (referee, expected) == ("kattis", "WA bad-query"):
        expected = "WA wrong-answer"  # Kattis has one exit code for both
    megabytes = 64 if expected == "MLE memory-limit" else 512
    return Case(
        PRELUDE + code,
        expected,
        options=(*options, "--time-limit", seconds, "--memory-limit", megabytes),
        test="37\n",
        files={"game/referee.py": source},
        problem="game/referee.py",
    )


# Each sends the numbers below N, wants each one back, and then sends "end".
ECHOES = {
    "python": """
        from judge import Interactor
        class Echo(Interactor):
            def interact(self, test):
                for number in range(test.int()):
                    self.send(number)
                    self.solution.int(number, number)
                self.send("end")
    """,
    "kattis": """
        import sys
        for number in range(int(open(sys.argv[1]).read())):
            print(number, flush=True)
            if input() != str(number):
                sys.exit(43)
        print("end")
        sys.exit(42)
    """,
}


def echo_case(referee, step, lines):
    """A right solution that takes a step of its own before each reply."""
    loop = f"for line in iter(input, 'end'):\n    {step}\n    print(line)\n"
    return Case(
        "import sys, time\n" + loop,
        "AC",
        options=("--time-limit", 2),
        test=f"{lines}\n",
        files={"game/referee.py": ECHOES[referee]},
        problem="game/referee.py",
    )
