"""Interactive shells on a terminal, in which to press Tab."""

import os
import pty
import re
import select
import subprocess
import time

# Ctrl-T shows the line that is being edited, and empties it.
BASH_SETUP = r"""
source /usr/share/bash-completion/bash_completion
show() { printf '\n<<%s>>\n' "$READLINE_LINE"; READLINE_LINE=; }
bind -x '"\C-t": show'
"""
ZSH_SETUP = r"""
fpath=($XDG_DATA_DIRS/zsh/site-functions $fpath)
autoload compinit && compinit -u -D
unsetopt auto_list auto_menu
show() { printf '\n<<%s>>\n' $BUFFER; BUFFER= }
zle -N show && bindkey -e && bindkey '^T' show
"""


class Shell:
    def __init__(self, name, env, folder):
        (folder / ".bashrc").write_text(BASH_SETUP + "PS1='ready> '")
        (folder / ".zshrc").write_text(ZSH_SETUP + "PS1='ready> '")
        self.terminal, other_end = pty.openpty()
        self.process = subprocess.Popen(
            ["setsid", "--ctty", name, "-i"],
            env=env | {"HOME": str(folder), "TERM": "vt100", "skip_global_compinit": "1"},
            cwd=folder,
            stdin=other_end,
            stdout=other_end,
            stderr=other_end,
        )
        os.close(other_end)
        self.read_until("ready> ")

    def read_until(self, pattern):
        deadline, self.screen = time.monotonic() + 60, ""
        while not (match := re.search(pattern, self.screen, re.DOTALL)):
            patience = max(deadline - time.monotonic(), 0)
            assert select.select([self.terminal], [], [], patience)[0], self.screen
            self.screen += os.read(self.terminal, 4096).decode(errors="replace")
        return match

    def complete(self, line):
        """What Tab makes of LINE."""
        os.write(self.terminal, f"{line}\t\x14".encode())
        return self.read_until("<<(.*)>>")[1]

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.terminal)
