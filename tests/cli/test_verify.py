import json
from pathlib import Path

# What the CPU, PoCL, NVIDIA's OpenCL and CUDA all gave. A change here is a change of users' results.
DIGESTS = json.loads(Path(__file__).with_name("digests.json").read_text())


def test_every_device_gives_the_recorded_bits(isokern):
    found = isokern.json("verify")
    assert {name: set(digests.values()) for name, digests in found.items()} == {
        name: {digest} for name, digest in DIGESTS.items()
    }


def test_the_thread_count_changes_nothing(isokern):
    table = isokern("verify", "--device", "cpu", env={"ISOKERN_THREADS": 5})
    assert table.splitlines()[-1].split() == ["all", DIGESTS["all"]]
