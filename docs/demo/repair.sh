#!/usr/bin/env bash
# Repairs a planted use-after-free, with real builds and boots. Usage: repair.sh KFLOW LINUX_TREE
set -euo pipefail

kflow=${1:?usage: repair.sh KFLOW LINUX_TREE}
linux=${2:?usage: repair.sh KFLOW LINUX_TREE}
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
demo=$root/docs/demo/repair

# The bugs are committed in a clone that borrows the tree's objects and checks nothing out.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git clone -q --shared --no-checkout "$linux" "$work/linux"
in_clone() { git -C "$work/linux" -c user.name=kflow -c user.email=kflow@localhost "$@"; }
in_clone read-tree HEAD
in_clone apply --cached "$demo/bugs.patch"
in_clone update-ref HEAD \
	"$(in_clone commit-tree --no-gpg-sign -p HEAD -m 'misc: add a notepad' "$(in_clone write-tree)")"

repair=("$kflow" run repair --src "$work/linux" --kernel-config "$root/tests/support/kasan.config"
	--crash-report "$demo/report.txt" --repro-c "$demo/repro.c" --repro-time 10)

printf '\n== A planted driver crashes the kernel\n\n'
sed -n 2,3p "$demo/report.txt"
printf '\nThe first run builds a small kernel, which takes some minutes. Later runs find it cached.\n'

# kflow refuses a flow whose agent has no model before it runs any step.
printf 'steps: [{fail: ready}, {agent: probe, prompt: Unused, reply: Unused}]\n' >"$work/probe.yaml"
if [[ $("$kflow" run "$work/probe.yaml" --quiet 2>&1 || true) == *"needs a model"* ]]; then
	coder="a script, as no model is configured. Its three edits are fixed beforehand"
	repair=(env "PYTHONPATH=$root/tests" python3 -B "$demo/coder.py" "${repair[@]}")
else
	coder="the model that you have configured"
fi

printf '\n== The coder is %s\n\n' "$coder"
"${repair[@]}"

cat <<END

== Next

The builds and boots were real. The coder was $coder.
To see each step, and to repair a crash of your own:

  $kflow show last
  $kflow run repair --src ~/linux --model PROVIDER:MODEL \\
      --crash-report report.txt --kernel-config .config --repro-c repro.c
END
