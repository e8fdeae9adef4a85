import os
import subprocess
import sys

STEP = "from factorzoo.numerics.jit import inlined\n@inlined\ndef step(x): return x + {}\n"
MAIN = """
from factorzoo.numerics.jit import kernel
from factorzoo.numerics.compiling import when_compiling
from step import step
@kernel
def outer(x): return step(x)
with when_compiling(lambda: print("compiling")), when_compiling(lambda: print("again")):
    print(outer(1), len(outer.stats.cache_hits))
"""


def run(folder, added, **environment):
    (folder / "step.py").write_text(STEP.format(added))
    (folder / "main.py").write_text(MAIN)
    command = [sys.executable, "-B", folder / "main.py"]
    return subprocess.check_output(command, text=True, env=os.environ | environment).split()


def test_the_cache_serves_until_an_inlined_step_changes(tmp_path):
    printed = [" ".join(run(tmp_path, added)) for added in (1, 1, 5)]
    assert printed == ["compiling again 2 0", "2 1", "compiling again 6 0"]


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    blocked = tmp_path / "__pycache__"
    blocked.touch()
    places = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(blocked))
    assert run(tmp_path, 1, **places) == ["compiling", "again", "2", "0"]
