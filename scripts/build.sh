# Finding nvcc, and running CMake, for ./dev.
# shellcheck shell=bash

: "${root:?}"
export CCACHE_BASEDIR=$root # Lets build folders share objects.
build_folder=build${DEPTHWALL_SANITIZE:+/$DEPTHWALL_SANITIZE}
with_clang=(-DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22)

# As it loads, UCX patches mmap(), which crashes where a sanitizer has replaced that.
keep_ucx_off_mmap() { export UCX_MEM_EVENTS=n UCX_MEM_MMAP_HOOK_MODE=none; }
if [[ -n ${DEPTHWALL_SANITIZE:-} ]]; then keep_ucx_off_mmap; fi

# Prints nothing when there is none, or when it is turned off.
find_nvcc() {
  [[ ${DEPTHWALL_CUDA:-} != OFF ]] || return 0
  local candidate
  for candidate in "${CUDACXX:-}" nvcc "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc"; do
    if [[ -n $candidate ]] && command -v "$candidate"; then return; fi
  done
}

has_nvidia_gpu() {
  nvidia-smi -L 2>/dev/null | grep -q '^GPU' || [[ -e /dev/nvidia0 ]]
}

require_toolkit_for_gpu() {
  if [[ -n $(find_nvcc) || ${DEPTHWALL_CUDA:-} == OFF ]]; then return; fi
  if ! has_nvidia_gpu; then
    echo "dev: no NVIDIA GPU and no nvcc were found, so this build is for the CPU alone" >&2
    return
  fi
  cat >&2 <<'HOW'
dev: this machine has an NVIDIA GPU but no CUDA toolkit (nvcc). Do one of these, then run ./dev again:

  With NVIDIA's apt repository set up:
      sudo apt-get install cuda-toolkit-13-0
  With micromamba (or conda), and no root:
      micromamba create -y -p ~/cuda -c conda-forge cuda-nvcc-impl cuda-version=13.0
      export CUDACXX=~/cuda/bin/nvcc
  To leave the GPU unused:
      export DEPTHWALL_CUDA=OFF

CUDA 13 needs driver 580 or later.
HOW
  exit 1
}

# configure FOLDER [CMAKE FLAGS]
configure() {
  local folder=$root/$1 nvcc cuda=(-DDEPTHWALL_CUDA=OFF)
  shift
  nvcc=$(find_nvcc)
  if [[ -n $nvcc ]]; then cuda=(-DDEPTHWALL_CUDA=ON "-DCMAKE_CUDA_COMPILER=$nvcc"); fi
  cmake -S "$root" -B "$folder" -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER_LAUNCHER=ccache "${cuda[@]}" "$@" >&2
}

# configure_main [CMAKE FLAGS]: the folder of demo, build, test and lint.
configure_main() {
  case ${DEPTHWALL_SANITIZE:-} in
    '') configure "$build_folder" "$@" ;;
    address | thread)
      install_packages "${sanitizer_packages[@]:?}"
      configure "$build_folder" "-DDEPTHWALL_SANITIZE=$DEPTHWALL_SANITIZE" "${with_clang[@]}" "$@"
      ;;
    *)
      echo "dev: DEPTHWALL_SANITIZE is '$DEPTHWALL_SANITIZE'; give address or thread" >&2
      exit 2
      ;;
  esac
}

# build FOLDER TARGET...
build() {
  cmake --build "$root/$1" --parallel "$(nproc)" --target "${@:2}" >&2
}
