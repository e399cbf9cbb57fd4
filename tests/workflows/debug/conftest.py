import contextlib
import os

import pytest

from tests.support import (
    needs,
)
from tests.support.debugging import TOOLS, Sitting


@pytest.fixture
def debug(here):
    # No .gdbinit or .pdbrc of the developer's, but still their Rust.
    rustup = os.environ.get("RUSTUP_HOME") or os.path.expanduser("~/.rustup")
    here.env |= {"HOME": str(here.path), "RUSTUP_HOME": rustup}
    with contextlib.ExitStack() as stack:

        def debug(name, code, *options, problem="sort-012"):
            needs(*TOOLS[name.rpartition(".")[2]])
            here.write(name, code)
            child = here.terminal("debug", problem, name, *options, columns=200)
            child.delaybeforesend = None
            return Sitting(stack.enter_context(child))

        yield debug
