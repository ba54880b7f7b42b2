"""Installs dryd as the manual says, and runs `dryd init` and the unit under a real systemd.

Needs root. systemd starts as PID 1 in private namespaces and its own cgroup, on an overlay of this
machine's files that is thrown away, with no network and none of the machine's boot services.
"""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from testbed.lab import eventually  # noqa: E402

DRYD = "/opt/dryd/bin/dryd"
UNIT = "dryd@lab.service"
BOOT = """
set -e
echo $$ > "$1/cgroup.procs"
exec unshare --fork --kill-child --pid --mount --net --uts --ipc --cgroup sh -ec '
    cd "$0"
    mount -t overlay overlay -o lowerdir=/,upperdir=upper,workdir=work root
    cd root
    mount -t proc proc proc
    mount --bind -o ro proc/sys proc/sys
    mount -t sysfs -o ro sysfs sys
    mount -t cgroup2 cgroup2 sys/fs/cgroup
    for folder in dev run tmp; do mount -t tmpfs -o mode=755 tmpfs $folder; done
    cp -a /dev/null /dev/zero /dev/random /dev/urandom /dev/tty dev
    mkdir dev/pts
    mount -t devpts -o newinstance,ptmxmode=666,gid=20,mode=660 devpts dev/pts
    ln -s pts/ptmx dev/ptmx
    pivot_root . mnt
    umount --lazy /mnt
    exec env -i container=dryd /lib/systemd/systemd --unit=multi-user.target
' "$2"
"""


def prepare(folder: Path) -> None:
    for name in ("work", "root", "upper/etc/systemd/system"):
        (folder / name).mkdir(parents=True)
    units = folder / "upper/etc/systemd/system"
    for target in ("sysinit", "basic", "multi-user"):
        (units / f"{target}.target").write_text(
            "[Unit]\nDefaultDependencies=no\nAllowIsolate=yes\n"
        )
    # Empty, opaque folders hide the machine's own, and so every service that it would start.
    for base in ("etc", "usr/lib"):
        for wants in Path("/", base, "systemd/system").glob("*.wants"):
            hidden = folder / "upper" / wants.relative_to("/")
            hidden.mkdir(parents=True)
            os.setxattr(hidden, "trusted.overlay.opaque", b"y")
    uv, home = Path(sys.executable).with_name("uv"), folder / "upper/opt/dryd"
    subprocess.run(
        [uv, "venv", "-q", "--relocatable", "--python", "/usr/bin/python3", home], check=True
    )
    install = [
        uv,
        "pip",
        "install",
        "-q",
        "--compile-bytecode",
        "--link-mode=copy",
        "--python",
        home,
        ROOT,
    ]
    subprocess.run(install, check=True)


def exercise(pid: int) -> None:
    def inside(*command: str, check: bool = True) -> str:
        enter = ["nsenter", "--all", f"--target={pid}", "env", "-i", "PATH=/usr/bin:/usr/sbin"]
        done = subprocess.run([*enter, *command], capture_output=True, text=True)
        assert not (check and done.returncode), f"{command}: {done.stderr}"
        return done.stdout.strip()

    def unit(name: str) -> str:
        return inside("systemctl", "show", "--value", f"--property={name}", UNIT)

    def status() -> dict:
        as_operator = ("setpriv", "--reuid=operator1", "--regid=users", "--init-groups")
        return json.loads(inside(*as_operator, DRYD, "status", "--json", check=False) or "{}")

    eventually(
        lambda: inside("systemctl", "is-active", "multi-user.target", check=False) == "active"
    )
    inside("systemctl", "start", "systemd-journald.socket", check=False)
    inside("useradd", "operator1")
    inside("systemd-run", DRYD, "simulator", "--link", "/run/board")
    eventually(lambda: inside("readlink", "/run/board", check=False))
    print(
        inside(
            "env", "SUDO_USER=operator1", DRYD, "init", "--yes", "--dryer=lab", "--port=/run/board"
        )
    )
    assert (unit("ActiveState"), unit("User")) == ("active", "dryd")
    eventually(lambda: status().get("connected"))
    print("Ready, and an operator in the group dryd can reach it")

    inside(DRYD, "run", "cantaloupe-60", "--detach")
    eventually(lambda: status()["heater"])
    first, hung_s = unit("MainPID"), time.monotonic()
    inside("kill", "-STOP", first)
    eventually(lambda: unit("MainPID") not in (first, "0") and unit("ActiveState") == "active")
    print(f"The watchdog replaced a stopped daemon after {time.monotonic() - hung_s:.0f} s")
    eventually(lambda: status().get("state") == "running" and status()["heater"])
    print("The run resumed by itself")

    inside("systemctl", "stop", UNIT)
    assert (unit("Result"), unit("ExecMainStatus")) == ("success", "0")
    assert json.loads(inside(DRYD, "runs", "--json"))["runs"][0]["outcome"] == "interrupted"
    inside("systemctl", "start", UNIT)
    eventually(lambda: status().get("state") == "suspended")
    print("It stopped cleanly, and the run waits for the operator")

    before = unit("MainPID")
    print(inside(DRYD, "init", "--refresh-service"))
    assert unit("MainPID") not in (before, "0")


def main() -> None:
    if os.geteuid() != 0:
        print("Skipped: this needs root")
        return
    mounts = [line.split() for line in Path("/proc/mounts").read_text().splitlines()]
    cgroup = Path(next(m[1] for m in mounts if m[2] == "cgroup2"), f"dryd-bench-{os.getpid()}")
    with TemporaryDirectory(dir="/dev/shm") as folder:
        prepare(Path(folder))
        cgroup.mkdir()
        boot = subprocess.Popen(["sh", "-c", BOOT, "boot", cgroup, folder])
        try:
            children = Path(f"/proc/{boot.pid}/task/{boot.pid}/children")
            pid = int(eventually(lambda: children.read_text().strip()))
            eventually(lambda: Path(f"/proc/{pid}/comm").read_text() == "systemd\n")
            exercise(pid)
        finally:
            boot.kill()
            boot.wait()
            time.sleep(1)
            for group, _, _ in os.walk(cgroup, topdown=False):
                with suppress(OSError):
                    Path(group).rmdir()


if __name__ == "__main__":
    main()
