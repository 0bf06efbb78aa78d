# ./dev fuzz: libFuzzer on each parser. Corpora, logs and failing inputs stay in build/fuzz.
# shellcheck shell=bash

: "${root:?}"

# fuzz_one SECONDS TARGET
fuzz_one() {
  local folder=$root/build/fuzz log=$root/build/fuzz/$2.log
  mkdir -p "$folder/corpus/$2"
  if "$folder/bin/depthwall_fuzz" "--target=$2" "$folder/corpus/$2" "-max_total_time=$1" -timeout=30 \
    -rss_limit_mb=4096 -close_fd_mask=3 -print_funcs=0 "-artifact_prefix=$folder/$2-" >"$log" 2>&1; then
    echo "dev: $2: $(tail -1 "$log")" >&2
  else
    echo "dev: $2 failed; see $log" >&2
    return 1
  fi
}

# fuzz [SECONDS] [TARGET...]
fuzz() {
  local seconds=600 targets target
  if [[ ${1:-} =~ ^[1-9][0-9]*$ ]]; then
    seconds=$1
    shift
  fi
  install_packages "${build_packages[@]:?}" "${test_packages[@]:?}" "${sanitizer_packages[@]:?}"
  DEPTHWALL_CUDA=OFF configure build/fuzz -DDEPTHWALL_TESTS=ON -DDEPTHWALL_SANITIZE=fuzzer "${with_clang[@]:?}"
  build build/fuzz depthwall_fuzz
  keep_ucx_off_mmap
  mapfile -t targets < <("$root/build/fuzz/bin/depthwall_fuzz" --list)
  for target in "$@"; do
    if [[ " ${targets[*]} " != *" $target "* ]]; then
      echo "dev: '$target' is not a fuzz target; they are: ${targets[*]}" >&2
      exit 2
    fi
  done
  (($# > 0)) || set -- "${targets[@]}"
  export root
  export -f fuzz_one
  # shellcheck disable=SC2016
  printf '%s\n' "$@" | xargs -P "$(nproc)" -n 1 bash -c 'fuzz_one "$@"' fuzz "$seconds"
}
