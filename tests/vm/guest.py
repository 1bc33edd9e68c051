"""Runs a command in a QEMU guest that has systemd, cgroup v2 and the distribution's own kernel.

The command starts in /project, which holds a copy of the source tree and, in build/, the programs.
Its output is ours and so is its exit status. The guest has no network, and forgets every change.
"""

import argparse
import fcntl
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = Path(os.environ.get("TESTCELL_BUILD", ROOT / "build"))
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "testcell-vm"
TOOLS = {"mmdebstrap": "mmdebstrap", "qemu-system-x86_64": "qemu-system-x86", "mke2fs": "e2fsprogs"}
KERNELS = {"Debian": "linux-image-cloud-amd64", "Ubuntu": "linux-image-virtual"}
PACKAGES = """
    systemd-sysv dbus dbus-user-session libpam-systemd initramfs-tools procps git strace
    python3-pytest libcap2 libcjson1 libexpat1 libmnl0 libsodium23
""".split()
KERNEL_OPTIONS = (
    "root=/dev/vda rw console=ttyS0 quiet panic=-1 cryptomgr.notests fsck.mode=skip mitigations=off"
    " systemd.default_timeout_start_sec=600 systemd.mask=systemd-udevd-kernel.socket"
)
KVM_PATIENCE = 30


def output_of(*argv):
    return subprocess.run(argv, check=True, stdout=subprocess.PIPE, text=True).stdout


def distribution():
    """The host's own release, so that the programs built here run there, and its mirrors."""
    listing = output_of(
        "apt-get", "indextargets", "--format", "$(ORIGIN) $(REPO_URI) $(CODENAME) $(COMPONENT)"
    )
    rows = {tuple(line.split()) for line in listing.splitlines()}
    rows = sorted(row for row in rows if len(row) == 4 and row[0] in KERNELS)
    if not rows:
        sys.exit("guest.py: apt knows no Debian or Ubuntu mirror; run apt-get update")
    release = rows[0][2].split("-")[0]
    sources = [f"deb {' '.join(row[1:])}" for row in rows if "backports" not in row[2]]
    return release, KERNELS[rows[0][0]], sources


def build_image(image, release, packages, sources):
    print(f"guest.py: building {image}; this takes a few minutes, once", file=sys.stderr)
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        archive, built = Path(scratch) / "root.tar", Path(scratch) / "image"
        built.mkdir()
        hooks = [
            "--essential-hook=mkdir -p $1/etc/initramfs-tools/conf.d",
            f"--essential-hook=upload {HERE}/initramfs.conf /etc/initramfs-tools/conf.d/guest",
            f"--customize-hook=upload {HERE}/guest.service /etc/systemd/system/guest.service",
            f"--customize-hook=upload {HERE}/customize.sh /tmp/customize.sh",
            "--customize-hook=chroot $1 sh /tmp/customize.sh",
        ]
        include = f"--include={','.join(packages)}"
        output_of("mmdebstrap", "--variant=apt", include, *hooks, release, archive, *sources)
        # The files' owners have to survive unpacking.
        as_root = [] if os.geteuid() == 0 else ["unshare", "--map-auto", "--map-root-user"]
        pack = """
            trap 'rm -rf "$1"' EXIT
            mkdir "$1" && tar -C "$1" --numeric-owner --exclude='./dev/*' -xf "$2"
            cp "$1"/boot/vmlinuz-* "$3/kernel" && cp "$1"/boot/initrd.img-* "$3/initrd"
            mke2fs -q -t ext4 -d "$1" "$3/disk" 8G
        """
        output_of(*as_root, "sh", "-ec", pack, "sh", Path(scratch) / "root", archive, built)
        built.rename(image)


def cached_image(extra_packages):
    release, kernel, sources = distribution()
    packages = sorted({kernel, *PACKAGES, *extra_packages})
    recipe = [(HERE / n).read_text() for n in ("initramfs.conf", "guest.service", "customize.sh")]
    image = CACHE / hashlib.sha256(repr((release, packages, recipe)).encode()).hexdigest()[:16]
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(f"{image}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not image.exists():
            build_image(image, release, packages, sources)
    return image


def pack_project(scratch, options):
    """A disk with the sources, the programs, and the script that the guest's service starts."""
    tree = scratch / "project"
    ignore = shutil.ignore_patterns(".git", "node_modules", "__pycache__")
    for name in ("tests", "policy", "src", "man", "docs"):
        shutil.copytree(ROOT / name, tree / name, symlinks=True, ignore=ignore)
    for name in ("bin", "libexec"):
        if (BUILD / name).exists():
            shutil.copytree(BUILD / name, tree / "build" / name)
    for path in options.copy:
        (tree / "copied").mkdir(exist_ok=True)
        (shutil.copytree if path.is_dir() else shutil.copy)(path, tree / "copied" / path.name)
    command = shlex.join(options.command)
    if not options.root:
        login = "runuser -u tester -- env XDG_RUNTIME_DIR=/run/user/1000"
        command = f"systemctl start user@1000.service && {login} {command}"
    (tree / "command.sh").write_text(f"chmod -R a+rX .\n{command}\n")
    output_of("mke2fs", "-q", "-t", "ext4", "-d", tree, scratch / "project.img", "2G")


def qemu_command(image, scratch, options, kvm):
    argv = ["qemu-system-x86_64", "-nodefaults", "-display", "none", "-no-reboot"]
    argv += ["-accel", "kvm", "-cpu", "host"] if kvm else ["-cpu", "qemu64,+rdrand"]
    argv += ["-smp", str(options.cpus), "-m", options.memory]
    argv += ["-kernel", image / "kernel", "-initrd", image / "initrd", "-append", KERNEL_OPTIONS]
    for disk in (image / "disk", scratch / "project.img"):
        argv += ["-drive", f"file={disk},format=raw,if=virtio,snapshot=on"]
    for port in ("console", "output", "status"):
        (scratch / port).write_bytes(b"")
        argv += ["-serial", f"file:{scratch / port}"]
    return argv


def boot(image, scratch, options, kvm):
    """The command's exit status, or None if the guest never got as far as starting it."""
    argv, started = qemu_command(image, scratch, options, kvm), time.monotonic()
    status = scratch / "status"
    with subprocess.Popen(argv, stdin=subprocess.DEVNULL) as qemu:
        try:
            with open(scratch / "output", "rb") as output:
                running = True
                while running:
                    time.sleep(0.2)
                    booting = not status.read_bytes()
                    patience = KVM_PATIENCE if kvm and booting else options.timeout
                    running = qemu.poll() is None and time.monotonic() - started < patience
                    sys.stdout.buffer.write(output.read().replace(b"\r", b""))
                    sys.stdout.flush()
        finally:
            qemu.kill()
    words = status.read_text().split()
    if len(words) == 2:
        return int(words[1])
    if not words and kvm:
        return None
    console = (scratch / "console").read_text(errors="replace")[-4000:]
    sys.exit(f"{console}\nguest.py: the guest stopped, or ran out of --timeout, before the end")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--package", action="append", default=[], help="add it to the image")
    parser.add_argument("--copy", action="append", default=[], type=Path, help="into copied/")
    parser.add_argument("--root", action="store_true", help="run as root, not as the user 'tester'")
    parser.add_argument("--emulate", action="store_true", help="do not try KVM")
    parser.add_argument("--cpus", type=int, default=2)
    parser.add_argument("--memory", default="2G")
    parser.add_argument("--timeout", type=int, default=1800, help="in seconds")
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()

    os.environ["PATH"] += ":/usr/sbin:/sbin"
    missing = [package for tool, package in TOOLS.items() if not shutil.which(tool)]
    if missing:
        sys.exit(f"guest.py: install {' '.join(missing)}")
    image = cached_image(options.package)
    with tempfile.TemporaryDirectory() as directory:
        scratch = Path(directory)
        pack_project(scratch, options)
        # Under nested virtualisation, /dev/kvm may open and still boot nothing.
        if not options.emulate and os.access("/dev/kvm", os.R_OK | os.W_OK):
            status = boot(image, scratch, options, kvm=True)
            if status is not None:
                return status
            print("guest.py: KVM boots no guest here; emulating", file=sys.stderr)
        return boot(image, scratch, options, kvm=False)


if __name__ == "__main__":
    sys.exit(main())
