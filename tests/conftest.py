import os
import signal

import pytest

# The tests already fill the cores, and waiting BLAS threads would spin on them.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# A shell's background job ignores Ctrl-C, and so would the programs that the tests interrupt.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def own_signing_key(monkeypatch, tmp_path_factory):
    """The key of pickled agents is not put among the user's files."""
    monkeypatch.setenv("PANDASPIN_KEY_FILE", str(tmp_path_factory.getbasetemp() / "key"))
