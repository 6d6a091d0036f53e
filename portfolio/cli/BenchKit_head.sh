#!/bin/sh
# The Model Checking Contest starts this in the instance's folder, with the BK_* variables set.
bin=$(dirname -- "$(readlink -f -- "$0")")/bin
[ -x "$bin/petrace" ] || bin=$BK_BIN_PATH
exec "$bin/petrace" mcc --profile "$bin/contest.toml" "$@"
