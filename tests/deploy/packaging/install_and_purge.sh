#!/usr/bin/env bash
# Runs as root in a fresh Debian with only /root/depthwall.deb. Its arguments run the demo.
set -euo pipefail
trap 'echo "install_and_purge.sh: failed: $BASH_COMMAND" >&2' ERR
export DEBIAN_FRONTEND=noninteractive

apt-get update -qq
apt-get install -y -qq --no-install-recommends /root/depthwall.deb >/dev/null
[[ -z $(find /usr/share/fonts -iname '*jetbrains*' 2>/dev/null) ]]
[[ -z $(find /etc/systemd -name '*depthwall*') ]]
(($(id -u depthwall) < 1000))
grep -q 'SIL OPEN FONT LICENSE' /usr/share/doc/depthwall/copyright
for file in man/man1/depthwall.1.gz bash-completion/completions/depthwall \
  depthwall/{prometheus/alerts.yaml,grafana/dashboards/fleet.json}; do
  [[ -s /usr/share/$file ]]
done

cd /tmp
setpriv --reuid nobody --regid nogroup --clear-groups env HOME=/tmp depthwall "$@"

# Reading files needs only Python. Root's imports leave bytecode, which purging must remove too.
apt-get install -y -qq --no-install-recommends python3 >/dev/null
python3 -c 'from depthwall import read'
apt-get install -y -qq --no-install-recommends python3-protobuf python3-zmq >/dev/null
python3 -c 'from depthwall import RecordStream, Stream, control_pb2'
[[ -s /usr/lib/python3/dist-packages/depthwall/control_pb2.pyi ]]

apt-get purge -y -qq depthwall >/dev/null
if grep . <(find /etc /usr /var -name '*depthwall*'); then exit 1; fi
