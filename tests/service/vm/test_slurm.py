"""The job-array script, on a Slurm of one node."""

import fcntl
import json
import socket
import struct
from pathlib import Path

from service.vm.accounts import SHELL, User, must

SIOCSIFADDR = 0x8916
CONFIGURATION = """
ClusterName=guest
SlurmctldHost=guest
SlurmUser=slurm
StateSaveLocation=/var/lib/slurm/slurmctld
SlurmdSpoolDir=/var/lib/slurm/slurmd
SlurmctldPidFile=/run/slurmctld.pid
SlurmdPidFile=/run/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
ReturnToService=2
MessageTimeout=60
BatchStartTimeout=120
SlurmdParameters=config_overrides
NodeName=guest CPUs=4 State=UNKNOWN
PartitionName=all Nodes=guest Default=YES State=UP
"""


def start_slurm():
    # Slurm resolves no name on a machine whose only address is 127.0.0.1.
    with socket.socket() as control:
        address = struct.pack("16sH2x4s16x", b"lo:1", socket.AF_INET, socket.inet_aton("127.0.0.2"))
        fcntl.ioctl(control, SIOCSIFADDR, address)
    Path("/etc/slurm/slurm.conf").write_text(CONFIGURATION)
    must("systemctl", "restart", "munge", "slurmctld", "slurmd")


def results(text):
    records = {record["id"]: record for record in map(json.loads, text.splitlines())}
    for record in records.values():
        record.pop("time", None)
        record.pop("reused_builds", None)
        for step in record.get("steps", []):
            del step["wall_ms"]
        for suite in record["suites"]:
            del suite["wall_ms"], suite["base_cached"]
    return records


def test_two_shards_merge_into_a_local_batchs_results():
    start_slurm()
    user, jobs = User("dave"), []
    for name in ("a", "b"):
        repo, *patches = user.repo(name, SHELL, {"value.txt": "11\n"}, {"value.txt": "2\n"})
        jobs += [
            {"id": f"{name}{i}", "repo": str(repo), "patch": str(patch)}
            for i, patch in enumerate(patches)
        ]
    (user.home / "jobs.jsonl").write_text("".join(json.dumps(job) + "\n" for job in jobs))
    script, options = "/usr/share/testcell/testcell-batch.sbatch", ["--accept=untested"]
    array = user.run(
        "timeout", "400", "sbatch", "--wait", "--array=1-2", script, "jobs.jsonl", "out", *options
    )
    assert array.returncode == 0, array.stderr + must("journalctl", "-u", "slurm*", "-n", "40")
    shards = sorted(user.home.glob("out/shard-*.jsonl"))
    assert [len(results(shard.read_text())) for shard in shards] == [2, 2]
    merged = results(user.run("testcell", "merge-shards", "jobs.jsonl", *shards).stdout)
    user.run("testcell", "batch", "jobs.jsonl", "--results=local.jsonl", *options)
    assert merged == results((user.home / "local.jsonl").read_text())
    assert [record["verdict"] for record in merged.values()] == ["MERGE", "REJECT"] * 2
