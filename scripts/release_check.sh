# The slow checks behind ./dev release-check. Their pictures and logs stay in build/release.
# shellcheck shell=bash

: "${root:?}"
# shellcheck source=scripts/release_containers.sh
source "$root/scripts/release_containers.sh"
# shellcheck source=scripts/release_boot.sh
source "$root/scripts/release_boot.sh"

release=$root/build/release
release_tests=$root/tests/deploy/packaging
release_steps=(package install boot git image test thread)
release_demo=(demo --headless --seconds 2 --size 1280x720)

release_fail() {
  echo "dev: $*" >&2
  exit 1
}

check_picture() {
  install_packages python3-pil
  /usr/bin/python3 "$release_tests/picture.py" "$1"
}

# check_kernels BINARY: every CUDA source is there for every architecture that cmake/compilers.cmake names.
check_kernels() {
  install_tools cuobjdump cuda-cuobjdump=13.0
  local architectures architecture found sources
  architectures=$(sed -n 's/.*set(CMAKE_CUDA_ARCHITECTURES \(.*\) CACHE.*/\1/p' "$root/cmake/compilers.cmake")
  found=$(cuobjdump --list-elf --list-ptx "$1")
  sources=$(grep -c '^PTX' <<<"$found") || release_fail "$1 has no PTX"
  for architecture in ${architectures:?}; do
    (($(grep -c "sm_${architecture%-real}\.cubin" <<<"$found") == sources)) ||
      release_fail "$1 lacks kernels for sm_${architecture%-real}"
  done
  echo "dev: $sources CUDA sources, each for $architectures" >&2
}

built_package() {
  ls "$root"/build/package/*.deb 2>/dev/null || release_fail "there is no .deb; run ./dev release-check package first"
}

release_package() {
  [[ -n $(find_nvcc) ]] || release_fail "a release's package holds the CUDA kernels, so it needs nvcc"
  install_packages lintian
  build_package
  dpkg-deb --extract "$(built_package)" "$scratch"
  check_kernels "$scratch/usr/bin/depthwall"
  lintian --allow-root --fail-on error "$(built_package)"
}

release_install() {
  local package
  package=$(built_package)
  fresh_container "$base_image"
  containers copy --quiet "$container" "$package" /root/depthwall.deb
  containers run "$container" bash -s "${release_demo[@]}" <"$release_tests/install_and_purge.sh"
  cp "$container_root/tmp/depthwall-demo.png" "$release/install.png"
  check_picture "$release/install.png"
}

# Of the last commit. This is also the build without nvcc.
release_git() {
  git clone --quiet "file://$root" "$scratch/checkout"
  DEPTHWALL_CUDA=OFF "$scratch/checkout/dev" build
  cmake --install "$scratch/checkout/build" --component runtime --prefix "$scratch/prefix" >/dev/null
  rm -rf "$scratch/checkout"
  if readelf --sections "$scratch/prefix/bin/depthwall" | grep nv_fatbin; then release_fail "nvcc was used"; fi
  (cd "$scratch" && prefix/bin/depthwall "${release_demo[@]}" --screenshot "$release/git.png")
  check_picture "$release/git.png"
}

release_image() {
  local image=localhost/depthwall cache
  install_packages ccache jq
  make_base_image
  make_micromamba_image
  cache=$(ccache --get-config cache_dir)
  mkdir -p "$cache"
  containers build --pull-never --file "$root/deploy/Dockerfile" --tag "$image" --volume "$cache:/root/.cache/ccache" \
    --build-arg "BASE_IMAGE=$base_image" --build-arg "MICROMAMBA_IMAGE=$micromamba_image" "$root"
  check_image "$image"
  remove_container
  containers rm --all >/dev/null # buildah leaves one behind for a stage that is only copied from.
  containers rmi "$image" >/dev/null
}

check_image() {
  containers inspect --type image "$1" | jq --exit-status '.OCIv1.config.Entrypoint == ["depthwall"]'
  fresh_container "$1"
  check_kernels "$container_root/usr/bin/depthwall"
  mkdir --mode 1777 "$scratch/tmp"
  containers run --volume "$scratch/tmp:/tmp" "$container" bash -s "${release_demo[@]}" <"$release_tests/inside_image.sh"
  cp "$scratch/tmp/depthwall-demo.png" "$release/image.png"
  check_picture "$release/image.png"
}

# CI's are sanitised, built by Clang, and try fewer seeds.
release_test() { "$root/dev" test; }

release_thread() {
  DEPTHWALL_CUDA=OFF DEPTHWALL_SANITIZE=thread "$root/dev" test
}

# release_check [STEP...]
release_check() {
  local step started
  (($# > 0)) || set -- "${release_steps[@]}"
  for step in "$@"; do
    [[ $step != *' '* && " ${release_steps[*]} " == *" $step "* ]] ||
      release_fail "'$step' is not a step; they are: ${release_steps[*]}"
    [[ $step =~ ^(package|git|test|thread)$ || $EUID == 0 ]] || release_fail "the $step step needs root"
  done
  mkdir -p "$release"
  for step in "$@"; do
    started=$SECONDS
    (
      unset CUDAARCHS DEPTHWALL_SANITIZE
      scratch=$(mktemp --directory)
      trap 'remove_container; rm -rf "$scratch"' EXIT
      "release_$step"
    )
    echo "dev: release-check: $step passed in $((SECONDS - started)) s" >&2
  done
}
