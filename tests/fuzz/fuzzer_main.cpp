// libFuzzer's entry points. `depthwall_fuzz --list` names the targets, and `--target=NAME FOLDER` seeds a corpus there.
#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "tests/fuzz/fuzz_target.hpp"

namespace {

depthwall::test::FuzzTarget* target = nullptr;

void write_seeds(const std::filesystem::path& folder) {
  int number = 0;
  for (const depthwall::Bytes& seed : target->seeds()) {
    std::ofstream(folder / fmt::format("seed-{}", ++number), std::ios::binary)
        .write(reinterpret_cast<const char*>(seed.data()), static_cast<std::streamsize>(seed.size()));
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming,readability-non-const-parameter)
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  constexpr std::string_view kFlag = "--target=";
  const std::vector<std::string> words(*arguments + 1, *arguments + *count);
  if (words.empty() || !words[0].starts_with(kFlag)) {
    for (const auto& known : depthwall::test::fuzz_targets()) fmt::print("{}\n", known.name);
    std::exit(words == std::vector<std::string>{"--list"} ? 0 : 2);
  }
  target = new depthwall::test::FuzzTarget(depthwall::test::fuzz_target_named(words[0].substr(kFlag.size())));
  if (words.size() > 1 && std::filesystem::is_directory(words[1])) write_seeds(words[1]);
  return 0;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  target->run({data, size});
  return 0;
}

// A live UCX worker keeps its only pointers to some records in shared memory, where the leak check does not look.
// NOLINTNEXTLINE(readability-identifier-naming,bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
extern "C" const char* __lsan_default_suppressions() { return "leak:ucs_malloc"; }
