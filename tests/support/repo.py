"""Real git repositories for tests."""

import os
import subprocess

GIT_ENV = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_GLOBAL": "/dev/null",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "kflow tests",
    "GIT_AUTHOR_EMAIL": "tests@example.org",
    "GIT_COMMITTER_NAME": "kflow tests",
    "GIT_COMMITTER_EMAIL": "tests@example.org",
}


class Repo:
    def __init__(self, path):
        self.path = path

    @classmethod
    def create(cls, path):
        path.mkdir(parents=True, exist_ok=True)
        repo = cls(path)
        repo.git("init", "-q", "-b", "master")
        return repo

    def __str__(self):
        return str(self.path)

    def git(self, *args, stdin=None, check=True):
        """What git printed. Bytes that are not UTF-8 survive as surrogates."""
        done = subprocess.run(
            ["git", "-c", "gc.auto=0", *map(str, args)],
            cwd=self.path,
            env=GIT_ENV,
            input=stdin.encode(errors="surrogateescape") if isinstance(stdin, str) else stdin,
            capture_output=True,
        )
        assert not check or done.returncode == 0, done.stderr
        return done.stdout.decode(errors="surrogateescape")

    def write(self, files):
        """Maps paths to text, bytes, or None to delete."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files, message="Change some files"):
        self.write(files)
        self.git("add", "-A", "-f")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD").strip()
