# The checks behind ./dev lint.
# shellcheck shell=bash

: "${root:?}" "${build_folder:?}"

# What each folder may include, besides itself: folders, or headers without their ending.
declare -A may_include=(
  [common/client]=''
  [common/base]=''
  [common/gpu]='common/base'
  [common/market]='common/base common/gpu'
  [common/link]='common/base common/gpu common/market common/control proto'
  [common/control]='common/base common/gpu common/market common/link proto'
  [common/service]='common/base common/gpu common/control'
  [feeds]='common'
  [kernels]='common/base common/gpu common/market feeds/decode feeds/framing feeds/message feeds/names feeds/traits'
  [node]='common proto feeds kernels'
  [aggregator]='common proto kernels'
  [wall]='common proto kernels aggregator'
  [tools]='common proto feeds kernels node aggregator wall'
  [tests]='common proto feeds kernels node aggregator wall tools'
)

cpp_files() {
  (cd "$root" && find "${!may_include[@]}" -regextype posix-extended -regex '.*\.(cpp|hpp|cu|cuh)' | sort)
}

check_includes() {
  local folder allowed status=0
  for folder in "${!may_include[@]}"; do
    allowed=$(xargs <<<"$folder ${may_include[$folder]}")
    if grep -rn '^#include "' "$folder" | grep -Ev "#include \"(${allowed// /|})(/[^.]*)?(\.[a-z]+)+\""; then
      echo "dev: $folder may include only from: $allowed" >&2
      status=1
    fi
  done
  return "$status"
}

# Other code asks a feed's traits. The simulator, the reference, benchmarks and tests are written for particular feeds.
check_feeds_unnamed() {
  local naming='Feed::k|enum Feed\b|"feeds/(dbn|itch|iex|pitch|pillar)/|\b(dbn|itch|soup|iex\w*|pitch|cboe|pillar|nyse)::'
  if cpp_files | grep -Ev '^(feeds|tests|tools/(sim|reference|bench))/|^common/market/feed.hpp$' |
    xargs grep -HnE "$naming" | grep .; then
    echo "dev: only feeds/ may name a feed; ask its traits, in feeds/traits.hpp or common/market/feed.hpp" >&2
    return 1
  fi
}

# Asks nvcc itself, because the one on PATH may be a wrapper script that lies outside its toolkit.
toolkit_of() {
  local top
  top=$("$1" --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^#\$ TOP=//p')
  if [[ ! -f $top/include/cuda.h ]]; then
    echo "dev: $1 gives its toolkit as '$top', which has no include/cuda.h" >&2
    return 1
  fi
  realpath "$top"
}

# A build compiles either the CUDA files or their stand-ins, and nvcc's flags mean nothing to clang.
tidy_one() {
  local file=$1 cuda=$2 flags=(-std=c++20 -I. -Wall -Wextra -Wno-missing-field-initializers)
  if [[ $file != *.cu ]] && grep -qF "/$file\"" "$build_folder/compile_commands.json"; then
    clang-tidy-22 --quiet -p "$build_folder/lint" "$file"
  elif [[ $file == *_absent.cpp ]]; then
    clang-tidy-22 --quiet "$file" -- "${flags[@]}"
  elif [[ -n $cuda ]]; then
    clang-tidy-22 --quiet "$file" -- "${flags[@]}" -x cuda "--cuda-path=$cuda" --cuda-gpu-arch=sm_80 -nocudalib \
      --cuda-host-only -Wno-unknown-cuda-version -isystem "$cuda/include/cccl"
  else
    echo "dev: not linted, for want of a CUDA toolkit: $file" >&2
  fi
}

# On a copy, where the generated messages can lie beside the source. Debian's packages serve only its own Python.
lint_python() {
  local copy=build/lint-python
  /usr/bin/python3 -m flake8 --max-line-length 120 --extend-exclude 'build*,*_pb2.py' .
  rm -rf "$copy/depthwall" "$copy"/*.py
  mkdir -p "$copy"
  cp -r common/client/python/depthwall common/client/example/*.py tests/client/python_files_test.py "$copy"
  protoc -Idepthwall=proto "--pyi_out=$copy" depthwall/control.proto
  (cd "$copy" && /usr/bin/python3 -m mypy --strict --config-file "$root/common/client/python/pyproject.toml" depthwall ./*.py)
}

# A Node.js that is not Debian's own must be told where Debian's modules are.
lint_page() {
  tsc --project wall/web/page
  NODE_PATH=/usr/share/nodejs eslint --format unix --max-warnings 0 wall/web/page
}

# Everything but clang-tidy.
lint_quickly() {
  cd "$root" || return
  shellcheck -x dev .ci/run scripts/*.sh tests/client/*.sh
  lint_python
  lint_page
  check_includes
  check_feeds_unnamed
  cpp_files | xargs clang-format-22 --dry-run --Werror
}

# It may run beside a build.
lint_with_tidy() {
  cd "$root" || return
  local nvcc cuda=''
  nvcc=$(find_nvcc)
  if [[ -n $nvcc ]]; then cuda=$(toolkit_of "$nvcc"); fi
  # Without precompiled headers, which may not be built yet, and would hide a missing include.
  mkdir -p "$build_folder/lint"
  sed -E 's/ -Xclang -include(-pch)? -Xclang [^ ]+//g' "$build_folder/compile_commands.json" \
    >"$build_folder/lint/compile_commands.json"
  export build_folder
  export -f tidy_one
  # shellcheck disable=SC2016
  cpp_files | grep -E '\.(cpp|cu)$' | xargs -P "$(nproc)" -I{} bash -c 'tidy_one "$@"' tidy {} "$cuda"
}
