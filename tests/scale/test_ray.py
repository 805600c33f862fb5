import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from placebrief import Library

# Ray looks for other machines by itself, so it only ever runs where there are none.
ALONE = ["unshare", "--net", "--map-root-user"]


@pytest.mark.usefixtures("shared_examples")
def test_two_nodes_give_the_local_briefs_though_one_is_killed(
    library, demo_rows, write, tmp_path, faults, exported
):
    pytest.importorskip("ray")
    if not shutil.which("unshare") or subprocess.run([*ALONE, "ip", "link"], capture_output=True).returncode:
        pytest.skip("no network namespace can be made")
    private = tmp_path / "driver"
    (private / "photos/gull-wharf").mkdir(parents=True)
    for colour in ("red", "blue"):
        Image.new("RGB", (320, 240), colour).save(private / f"photos/gull-wharf/{colour}.jpg")
    source = write(demo_rows, "driver/reviews.jsonl")
    library.build(source, photos=private / "photos")
    script, options = Path(__file__).with_name("two_nodes.py"), ["--photos", private / "photos"]
    command = [*ALONE, sys.executable, script, private, source, *options, "--library", private / "ray.db"]
    subprocess.run(command, env=faults, check=True, timeout=600)
    with Library(private / "ray.db") as built:
        assert exported(built) == exported(library)
        assert built.status().photos == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--ray", "ray://head:10001"], "HOST:PORT"), (["--ray", "local", "--workers", 2], "not both")],
)
def test_a_mistaken_cluster_is_refused_before_anything_is_changed(run, write, tmp_path, options, message):
    pytest.importorskip("ray")
    result = run("build", write(["Fine."]), *options)
    assert (result.status, message in result.err, (tmp_path / "placebrief.db").exists()) == (2, True, False)
