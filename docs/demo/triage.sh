#!/usr/bin/env bash
# Triages three sample patches by rules alone. Usage: triage.sh KFLOW LINUX_TREE
set -euo pipefail

kflow=${1:?usage: triage.sh KFLOW LINUX_TREE}
linux=${2:?usage: triage.sh KFLOW LINUX_TREE}
samples=$(dirname "${BASH_SOURCE[0]}")

# A configured model would cost money, so the demo gets a home with no configuration. Its data
# folder is the user's own, which keeps the runs for `kflow show`.
data=${KFLOW_HOME:+$KFLOW_HOME/data}
data=${data:-${XDG_DATA_HOME:-$HOME/.local/share}/kflow}
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
(umask 077 && mkdir -p "$data")
ln -s "$(realpath "$data")" "$home/data"

for patch in "$samples"/triage-*.patch; do
	printf '\n== %s\n' "$(sed -n 's/^Subject: \[PATCH\] //p' "$patch")"
	KFLOW_HOME=$home "$kflow" run patch-triage --src "$linux" --patch "$patch"
done

cat <<END

== Next

Rules gave these verdicts, with no model and no API key. To triage a patch of your own:

  $kflow run patch-triage --src $linux --patch FILE

A model also judges whether a fuzzer can reach the change, and whether it needs KMSAN. Export
GEMINI_API_KEY and add --model gemini:MODEL, or put this in ~/.config/kflow/config.yaml:

  models: {default: "gemini:MODEL"}

Every run leaves a trajectory:

  $kflow runs
  $kflow show last
END
