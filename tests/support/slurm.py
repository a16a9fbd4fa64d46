"""A real Slurm of two nodes on loopback: munged, slurmctld and slurmd, as the current user."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.flows import wait_until

NODES = ["node0", "node1"]
CONFIG = """\
ClusterName=kflow
SlurmctldHost={host}({address})
SlurmctldPort={port}
SlurmUser={user}
SlurmdUser={user}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/munge
# A requeued task waits for its credential to expire.
AuthInfo=socket={folder}/munge.socket,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd-%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
ReturnToService=2
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
PartitionName=all Nodes=ALL Default=YES State=UP
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Slurm:
    def __init__(self):
        # The daemons listen on the address of the host's name, and on no other.
        self.host = socket.gethostname().split(".")[0]
        self.address = socket.gethostbyname(self.host)
        if not self.address.startswith("127."):
            pytest.skip(f"map {self.host} to a loopback address in /etc/hosts")
        # Not pytest's folder, which is too long for a socket.
        self.folder = Path(tempfile.mkdtemp(prefix="kflow-slurm-"))
        self.env = {
            "PATH": os.environ["PATH"] + ":/usr/sbin",
            "SLURM_CONF": str(self.folder / "slurm.conf"),
        }
        self.daemons = []

    def __enter__(self):
        try:
            self.configure()
            self.start_munge()
            self.start("slurmctld", "-D")
            for node in NODES:
                self.start("slurmd", "-D", "-N", node)
            wait_until(lambda: self("sinfo", "-hN", "-o%T", check=False) == ["idle"] * len(NODES))
        except BaseException:
            print(*(log.read_text() for log in self.folder.glob("*.log")))
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for daemon in reversed(self.daemons):
            daemon.terminate()
            daemon.wait()
        shutil.rmtree(self.folder)

    def __call__(self, *command, check=True):
        """The words that one of Slurm's commands prints."""
        done = subprocess.run(command, env=self.env, capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stderr
        return done.stdout.split()

    def configure(self):
        text = CONFIG.format(port=free_port(), user=getpass.getuser(), **vars(self))
        for node in NODES:
            text += f"NodeName={node} NodeHostname={self.host} NodeAddr={self.address}"
            text += f" Port={free_port()}\n"
        (self.folder / "slurm.conf").write_text(text)
        self.folder.chmod(0o755)

    def start(self, *command):
        with (self.folder / "daemons.log").open("a") as log:
            self.daemons.append(subprocess.Popen(command, env=self.env, stdout=log, stderr=log))

    def start_munge(self):
        key = self.folder / "munge.key"
        key.write_bytes(os.urandom(128))
        key.chmod(0o600)
        files = [f"--{kind}-file={self.folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        self.start("munged", "--foreground", f"--socket={self.folder}/munge.socket", *files)
        wait_until((self.folder / "munge.socket").exists)

    def tasks(self):
        """The ids of the tasks in the queue."""
        return self("squeue", "-hr", "-o%i")

    def cancel_all(self):
        self("scancel", "--me")
        wait_until(lambda: not self.tasks())
