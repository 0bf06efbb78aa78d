# ./dev test, with or without a sanitizer.
# shellcheck shell=bash

: "${root:?}" "${build_folder:?}"
findings=$root/$build_folder/findings

# Tests kill processes and expect failures, so findings go to files, where none can pass unseen.
collect_findings() {
  [[ -n ${DEPTHWALL_SANITIZE:-} ]] || return 0
  local options="log_path=$findings/report:external_symbolizer_path=/usr/bin/llvm-symbolizer-22"
  rm -rf "$findings"
  mkdir -p "$findings"
  # CUDA maps memory in the gap. The rest saves time; the caller's own options come last, and win.
  local quick=detect_stack_use_after_return=0:malloc_context_size=8:quarantine_size_mb=32
  export ASAN_OPTIONS=$options:protect_shadow_gap=0:$quick:${ASAN_OPTIONS:-}
  export UBSAN_OPTIONS=$options:print_stacktrace=1
  export LSAN_OPTIONS=suppressions=$root/tests/sanitizers/leaks.txt:print_suppressions=0
  export TSAN_OPTIONS=$options:suppressions=$root/tests/sanitizers/races.txt
}

require_no_findings() {
  [[ -n ${DEPTHWALL_SANITIZE:-} ]] || return 0
  local reports
  mapfile -t reports < <(grep -rlE '^SUMMARY: |runtime error: ' "$findings")
  ((${#reports[@]} > 0)) || return 0
  cat "${reports[@]}" >&2
  echo "dev: the sanitizer reported on ${#reports[@]} processes; see $findings" >&2
  return 1
}

run_tests() {
  local status=0 folder=$root/$build_folder
  collect_findings
  if [[ -n ${DEPTHWALL_SANITIZE:-} ]]; then export DEPTHWALL_SEEDS=${DEPTHWALL_SEEDS:-1-20}; fi
  ctest --test-dir "$folder" --output-on-failure "$@" || status=$?
  # CTest names the skipped tests, but not their reasons.
  sed -n '/: Skipped$/{n;s/^/  /p}' "$folder/Testing/Temporary/LastTest.log" | sort | uniq -c |
    sed '1i Skipped tests, by reason:'
  require_no_findings || status=1
  return "$status"
}
