#!/usr/bin/env bash
# Installs the Python client with pip, and tests what was installed.
# Usage: python_client_test.sh DEPTHWALL TEST.py [UNITTEST FLAGS]
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
python=${PYTHON:-/usr/bin/python3} # Debian's packages serve only its own Python.
if [[ ! -x $python ]]; then
  # As Google Test says it, for ./dev test's list of reasons.
  printf '%s\n' "$0: Skipped" "needs pyarrow: ./dev test installs it if micromamba is on the path"
  exit 77
fi
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# From a copy, because pip leaves its build beside the source.
(cd "$here/../.." && cp -r --parents proto common/client/python "$folder")
rm -rf "$folder/common/client/python/build"
"$python" -m pip install --quiet --no-index --no-deps --no-build-isolation --no-cache-dir --root-user-action ignore \
  --target "$folder/installed" "$folder/common/client/python"
DEPTHWALL=$1 PYTHONPATH=$folder/installed "$python" -B "$here/$2" "${@:3}"
