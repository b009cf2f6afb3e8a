"""The kernel cache, and machines that lack something."""

import os
import re
import time
from pathlib import Path

import pytest


def total(term=0):
    return (
        "run",
        f"i + {term}",
        "--reduce",
        "a+b",
        "--size",
        "10",
        "--dtype",
        "int32",
        "--device",
        "cpu",
    )


@pytest.fixture
def cache(tmp_path, monkeypatch):
    folder = tmp_path / "the 'cache' \"$HOME\""
    monkeypatch.setenv("ISOKERN_CACHE_DIR", str(folder))
    return folder


def identities(folder):
    return {path.name: path.stat().st_ino for path in folder.iterdir()}


def test_a_second_process_compiles_nothing(isokern, cache):
    isokern(*total())
    before = identities(cache)
    assert sorted(Path(name).suffix for name in before) == [".ikernel", ".iknote"]
    assert cache.stat().st_mode & 0o077 == 0
    # A compiler that cannot find its own parts proves that it is not started.
    assert isokern.json(*total(), env={"GCC_EXEC_PREFIX": "/nonexistent/"})["result"] == 45
    assert identities(cache) == before
    assert re.search(r"entries +1\n", isokern("cache"))
    assert re.search(r"entries +0\n", isokern("cache", "clear")) and not identities(cache)


def test_sixteen_processes_share_a_cold_cache_and_one_is_killed(isokern, cache):
    processes = [isokern.start(*total()) for _ in range(16)]
    while not (cache.exists() and any(cache.iterdir())) and processes[0].poll() is None:
        time.sleep(0.001)
    processes[0].kill()
    outputs = [process.communicate()[0] for process in processes]
    assert all("result: 45" in out for out in outputs[1:])
    assert isokern.json(*total())["result"] == 45


@pytest.mark.parametrize("damage", ["cut", "flipped", "another's", "writable"])
def test_a_damaged_entry_is_rebuilt(isokern, cache, damage):
    isokern(*total())
    (entry,) = cache.glob("*.ikernel")
    whole = entry.read_bytes()
    if damage == "cut":
        entry.write_bytes(whole[:-100])
    elif damage == "flipped":
        entry.write_bytes(whole[:-2000] + bytes([whole[-2000] ^ 1]) + whole[-1999:])
    elif damage == "writable":
        entry.chmod(0o666)
    else:
        isokern(*total(1))
        next(other for other in cache.glob("*.ikernel") if other != entry).replace(entry)
    assert isokern.json(*total())["result"] == 45
    assert entry.read_bytes() == whole and entry.stat().st_mode & 0o077 == 0


def test_the_cache_keeps_to_its_limit(isokern, cache):
    cache.mkdir(0o700)
    for number in range(30):
        (cache / f"{number}.ikernel").write_bytes(bytes(100_000))
        os.utime(cache / f"{number}.ikernel", (number, number))
    isokern(*total(), env={"ISOKERN_CACHE_MB": 1})
    assert sum(path.stat().st_size for path in cache.iterdir()) <= 1 << 20
    assert (cache / "29.ikernel").exists() and not (cache / "0.ikernel").exists()


def test_a_folder_that_others_can_write_is_not_used(isokern, cache, tmp_path):
    cache.mkdir()
    cache.chmod(0o777)
    elsewhere = {"XDG_CACHE_HOME": tmp_path / "private"}
    assert isokern.json(*total(), env=elsewhere)["result"] == 45
    assert not identities(cache) and identities(tmp_path / "private" / "isokern")
    assert "not trusted" in isokern("cache", env=elsewhere)


def test_no_usable_home_or_temporary_folder(isokern):
    nowhere = dict.fromkeys(["ISOKERN_CACHE_DIR", "XDG_CACHE_HOME", "HOME", "TMPDIR"], "/dev/null/nowhere")
    assert isokern.json(*total(2), env=nowhere)["result"] == 65


@pytest.mark.parametrize("env", [{"PATH": "/nonexistent", "ISOKERN_CXX": ""}, {"ISOKERN_CXX": "g++; true"}])
def test_no_compiler_removes_no_device(isokern, env):
    names = [row["name"] for row in isokern.json("devices")["devices"]]
    assert [row["name"] for row in isokern.json("devices", env=env)["devices"]] == names
    assert "no compiler" in isokern("devices", env=env).splitlines()[1]
    assert "install g++" in isokern(*total(), env=env, status=2)


def test_no_driver_removes_only_its_devices(isokern, tmp_path):
    env = {
        "OCL_ICD_VENDORS": tmp_path,
        "OCL_ICD_FILENAMES": "",
        "CUDA_VISIBLE_DEVICES": "",
    }
    found = isokern.json("devices", env=env)
    assert [row["name"] for row in found["devices"]] == ["cpu"] and set(found["absent"]) == {"opencl", "cuda"}
    assert isokern.json(*total(), env=env)["result"] == 45
    assert "install" in isokern(*total(), "--device", "opencl", env=env, status=2)
