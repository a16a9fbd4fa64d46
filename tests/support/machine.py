"""An ordinary user, and a view of this machine in which root's changes do not last."""

import contextlib
import os
import pwd
import subprocess
import tempfile
from pathlib import Path

import pytest

PATH = "/usr/bin:/bin:/usr/local/bin"
ROOT_PATH = f"/usr/sbin:/sbin:{PATH}"


def run(*command, status=0, timeout=900, **options):
    """Runs a command to its end and checks its exit status, unless that is None."""
    options = {"input": "", "text": True, "capture_output": True, **options}
    done = subprocess.run(list(map(str, command)), timeout=timeout, **options)
    assert status in (None, done.returncode), f"{command}\n{done.stdout}\n{done.stderr}"
    return done


class Machine:
    """A mount namespace in which /etc, /usr and /var are overlays on memory."""

    def __init__(self, pid, scratch):
        self.enter = ["nsenter", f"--target={pid}", "--mount", "--"]
        self.as_root("mount", "-t", "tmpfs", "scratch", scratch)
        for name in ("etc", "usr", "var"):
            upper, work = f"{scratch}/{name}", f"{scratch}/{name}.work"
            layers = f"lowerdir=/{name},upperdir={upper},workdir={work}"
            self.as_root("mkdir", "-m", "755", upper, work)
            self.as_root("mount", "-t", "overlay", "-o", layers, "overlay", f"/{name}")

    def as_root(self, *command, **options):
        return run(*self.enter, *command, env={"PATH": ROOT_PATH}, **options)

    def hide(self, folder):
        self.as_root("mount", "-t", "tmpfs", "hidden", folder)

    @contextlib.contextmanager
    def lacking(self, *patterns):
        """Takes the files that match, below /usr, away for a while."""
        where = [word for pattern in patterns for word in ("-o", "-path", f"/usr/{pattern}")][1:]
        folders = ["/usr/bin", "/usr/sbin", "/usr/lib", "/usr/libexec", "/usr/share/pkgconfig"]
        paths = self.as_root("find", *folders, "-maxdepth", "4", *where).stdout.splitlines()
        assert paths, f"nothing matches {patterns}"
        for path in paths:
            self.as_root("mv", path, f"{path}.away")
        try:
            yield
        finally:
            for path in paths:
                self.as_root("mv", f"{path}.away", path)


@contextlib.contextmanager
def passing_machine():
    if os.getuid() != 0 or run("unshare", "--mount", "true", status=None).returncode:
        pytest.skip("installing a package needs root, with the right to mount")
    command = ["unshare", "--mount", "--propagation=private", "cat"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with (
        tempfile.TemporaryDirectory(dir="/tmp") as scratch,
        subprocess.Popen(command, **pipes) as holder,
    ):
        # Until cat answers, the process may still be in the machine's own namespace.
        holder.stdin.write(b"\n")
        assert holder.stdout.read(1) == b"\n"
        yield Machine(holder.pid, scratch)


class User:
    """Has an empty home and no setting of kflow's. It is `nobody` where the tests run as root."""

    def __init__(self, home, machine):
        self.home = home
        self.env = {"HOME": home, "PATH": PATH, "LANG": "C.UTF-8", "KFLOW_NO_BACKGROUND": 1}
        self.account = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
        self.launcher = list(machine.enter) if machine else []
        if os.getuid() == 0:
            ids = [f"--reuid={self.account.pw_uid}", f"--regid={self.account.pw_gid}"]
            self.launcher += ["setpriv", *ids, "--clear-groups"]
        self.own(home)

    def own(self, path):
        run("chown", "-R", self.account.pw_uid, path)

    def __call__(self, *command, env=None, **options):
        variables = [f"{name}={value}" for name, value in (self.env | (env or {})).items()]
        return run(*self.launcher, "env", "-i", "-C", self.home, *variables, *command, **options)


@contextlib.contextmanager
def ordinary_user(machine=None):
    # Not in pytest's folder, which only its owner may enter.
    with tempfile.TemporaryDirectory(dir="/tmp", prefix="kflow-user.") as home:
        yield User(Path(home), machine)
