// Node requires this before the solution. A worker answers SIGWINCH, since the main thread handles
// a signal only between events. That thread leaves it a note before each call that may block.

const fs = require("fs");
const { Worker, isMainThread, workerData } = require("worker_threads");

const FRAMES = 64;

function stack() {
  const { stackTraceLimit, prepareStackTrace } = Error;
  Object.assign(Error, { stackTraceLimit: FRAMES, prepareStackTrace: undefined });
  const text = new Error().stack;
  Object.assign(Error, { stackTraceLimit, prepareStackTrace });
  return text;
}

function say(text) {
  writeSync(2, `\njudge-stack\n${text.slice(text.indexOf("\n") + 1)}\n`);
}

function noting(owner, name) {
  const real = owner[name];
  owner[name] = function (...values) {
    if (size[0]) return real.apply(this, values);
    Atomics.store(size, 0, note.write(stack()));
    try {
      return real.apply(this, values);
    } finally {
      Atomics.store(size, 0, 0);
    }
  };
}

const { writeSync } = fs;
const shared = workerData?.judge ?? new SharedArrayBuffer(1 << 15);
const size = new Int32Array(shared, 0, 2);
const note = Buffer.from(shared, size.byteLength);

if (isMainThread) {
  globalThis[Symbol.for("judge-stack")] = stack;
  const options = { workerData: { judge: shared }, execArgv: [], stdout: true, stderr: true };
  require("v8").setFlagsFromString("--no-memory-reducer"); // its timer would hide a deadlock
  new Worker(__filename, options).on("error", () => {}).unref();
  Atomics.wait(size, 1, 0, 3000); // until it listens
  if (process.env.JUDGE_EAGER) {
    process.stdout._handle?.setBlocking?.(true);
    noting(process.stdout, "write");
    for (const name of ["readSync", "readFileSync", "writeSync", "writeFileSync"]) noting(fs, name);
    require("module").syncBuiltinESMExports();
  }
  process.on("exit", (code) => code && say(stack()));
} else if (workerData?.judge) {
  process.noDeprecation = true; // a warning would keep the process alive
  try {
    const session = new (require("inspector").Session)();
    session.connectToMainThread();
    const signal = new (process.binding("signal_wrap").Signal)();
    signal.onsignal = () => {
      const length = Atomics.load(size, 0);
      if (length) return say(note.toString("utf8", 0, length));
      // This interrupts the main thread, and runs on top of its stack.
      const expression = 'globalThis[Symbol.for("judge-stack")]()';
      session.post("Runtime.evaluate", { expression }, (_, got) => say(got?.result.value ?? ""));
    };
    signal.start(require("os").constants.signals.SIGWINCH);
  } finally {
    Atomics.store(size, 1, 1);
    Atomics.notify(size, 1);
  }
}
