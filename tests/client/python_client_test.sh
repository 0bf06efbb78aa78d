#!/usr/bin/env bash
# Installs the Python client with pip, and tests what was installed. Usage: python_client_test.sh DEPTHWALL [UNITTEST FLAGS]
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
python=${PYTHON:-/usr/bin/python3} # Debian's packages serve only its own Python.
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# From a copy, because pip leaves its build beside the source.
(cd "$here/../.." && cp -r --parents proto common/client/python "$folder")
rm -rf "$folder/common/client/python/build"
"$python" -m pip install --quiet --no-index --no-deps --no-build-isolation --no-cache-dir --root-user-action ignore \
  --target "$folder/installed" "$folder/common/client/python"
DEPTHWALL=$1 PYTHONPATH=$folder/installed "$python" -B "$here/python_client_test.py" "${@:2}"
