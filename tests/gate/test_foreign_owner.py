"""A repository that belongs to someone else."""

import os
import re
import shutil

import pytest
from runner.box import ORDINARY_ID, new_box
from support import BUILD, Record, Repo, library, needs, run


@needs("strace")
@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to be two users")
def test_it_is_copied_once():
    with new_box(other_user=True) as box:
        for part in ("bin", "libexec"):
            shutil.copytree(BUILD / part, box.path / part)
        caches = {f"XDG_{kind}_HOME": str(box.home / kind) for kind in ("CACHE", "STATE")}
        settings = box.settings({"env": {**caches, "PATH": "/usr/bin:/bin"}})
        repo = Repo(box.path / "theirs/repo", {**library.PYTHON, ".gitignore": "out/\n"})
        patch = repo.patch(library.bug(repo))
        repo.write({"out/ballast": "ignored", "out/closed/file": "", "sub/.env": "canary"})
        run(["chmod", "-R", "a+rX", box.path / "theirs"])
        (repo.path / "out/closed").chmod(0o700)
        assert repo.path.stat().st_uid != ORDINARY_ID
        gate = [box.path / "bin/testcell", "gate", repo.path, patch, "--json"]
        record = Record.of(run([*box.strace("-e", "openat"), *gate], **settings))
        assert (record.verdict, record["tests"]["failed"] > 0) == ("REJECT", True), record
        trace = (box.path / "trace").read_text()
        assert len(re.findall(r'ballast", O_WRONLY\|O_CREAT', trace)) == 1
