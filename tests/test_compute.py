import os
import subprocess
import sys

import pytest

from notelens.core.compute import in_threads

MODULE = "from notelens.core.compute import kernel\n\n@kernel\ndef double(value):\n    return 2 * value\n"


@pytest.mark.parametrize("has_user_cache", [True, False])
def test_kernels_cache_elsewhere_or_still_run_when_their_folder_takes_no_files(tmp_path, has_user_cache):
    """A file in the way blocks even the administrator, whom permissions don't."""
    (tmp_path / "module.py").write_text(MODULE, "utf-8")
    (tmp_path / "__pycache__").touch()
    home = tmp_path / "home"
    home.mkdir() if has_user_cache else home.touch()
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment |= {"HOME": str(home), "XDG_CACHE_HOME": str(home)}
    code = "from module import double; print(double(21), len(double.stats.cache_hits))"
    runs = [
        subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment) for _ in range(2)
    ]
    assert [run.split()[0] for run in runs] == [b"42", b"42"]
    if sys.platform == "linux":
        assert int(runs[1].split()[1]) == has_user_cache


def test_threads_keep_the_order_of_nested_jobs():
    nested = in_threads(lambda outer: list(in_threads(lambda inner: outer * inner, range(3))), range(20))
    assert list(nested) == [[0, outer, 2 * outer] for outer in range(20)]
