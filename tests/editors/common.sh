# What the scripts beside this file share. Their first argument is the petrace binary.
set -euo pipefail

binary=$(realpath "${1:?give the path of the petrace binary}")
root=$(realpath "$(dirname "$0")/../..")
extension=$root/editors/vscode
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The editors find petrace as a user's would.
mkdir "$scratch/bin"
ln -s "$binary" "$scratch/bin/petrace"
export PATH=$scratch/bin:$PATH PETRACE_STRICT=1
cp -r "$root/tests/editors/workspace" "$scratch"

# Puts a program from conda-forge on the PATH. It is kept for the next run.
install_program() {
  local prefix=$root/target/editors/$1
  [ -x "$prefix/bin/$1" ] || micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$1$2"
  PATH=$prefix/bin:$PATH
}

build_extension() {
  (cd "$extension" && npm ci --no-audit --no-fund && npm run check && npm run package)
}
