# The Debian 12 packages that ./dev needs, and their installation.
# shellcheck shell=bash disable=SC2034

build_packages=(
  g++ cmake ninja-build ccache pkg-config
  libucx-dev libzmq3-dev cppzmq-dev libprotobuf-dev protobuf-compiler libssl-dev
  libglfw3-dev python3-glad libegl-dev libopengl-dev libegl-mesa0 libgl1-mesa-dri libglx-mesa0 libgl1
  libstb-dev libcairo2-dev fonts-jetbrains-mono
  prometheus-cpp-dev libcivetweb-dev libwebsockets-dev zlib1g-dev libsystemd-dev
  libcli11-dev libtomlplusplus-dev libspdlog-dev libfmt-dev nlohmann-json3-dev libcsv-dev
  libisal-dev libzstd-dev libdpdk-dev libhwloc-dev libglib2.0-dev
)
test_packages=(
  libgtest-dev libgmock-dev xvfb xauth xdotool x11-xserver-utils iproute2 nftables tshark tcpdump tcpreplay tzdata
  python3-zmq python3-protobuf python3-pip python3-setuptools python3-wheel
  chromium openssl python3-pil python3-websocket
)
# From conda-forge: what the tests read exported tables with.
table_readers=(
  python=3.12 pip setuptools pyarrow-core=25.0.0 libparquet=25.0.0 python-duckdb=1.5.1 polars=1.44.2 pandas=3.0.6
  dask-core=2026.8.0 distributed=2026.8.0 pyzmq=27.2.0 protobuf=7.35.1
)
sanitizer_packages=(clang-22 libclang-rt-22-dev llvm-22)
lint_packages=(clang-format-22 clang-tidy-22 libclang-rt-22-dev shellcheck flake8 mypy node-typescript eslint)

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "dev: this system has no apt-get, so it must already have the equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "dev: packages are missing and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      exit 1
    fi
    as_root=(sudo)
  fi
  echo "dev: installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2 || echo "dev: apt-get update failed; trying the package lists already here" >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}" >/dev/null
}

# install_tools NAME PACKAGE...: puts conda-forge's packages under build/tools/NAME, and their programs on the path.
install_tools() {
  local prefix=${root:?}/build/tools/$1
  shift
  if [[ $(cat "$prefix/packages" 2>/dev/null) != "$*" ]]; then
    if ! command -v micromamba >/dev/null; then
      echo "dev: this needs micromamba on the path, to install from conda-forge: $*" >&2
      exit 1
    fi
    echo "dev: installing $* in $prefix" >&2
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
    echo "$*" >"$prefix/packages"
  fi
  PATH=$PATH:$prefix/bin
}
