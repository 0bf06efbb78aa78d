// The fuzz targets on a few fixed mutations of their seeds, and on the corpus under DEPTHWALL_CORPUS if there is one.
#include <filesystem>

#include "tests/fuzz/line_script.hpp"
#include "tests/fuzz/mirror.hpp"
#include "tests/support/engine_rig.hpp"
#include "tools/sim/random.hpp"

namespace depthwall::test {
namespace {

constexpr int kMutantsOfASeed = 8;

void try_inputs(const std::string& name, const std::vector<Bytes>& seeds, const std::function<void(ByteView)>& run) {
  ASSERT_FALSE(seeds.empty());
  sim::Random random(1, 1);
  for (Bytes input : seeds) {
    for (int mutant = 0; mutant <= kMutantsOfASeed; ++mutant) {
      ASSERT_NO_THROW(run(input)) << name << ", mutant " << mutant;
      input[random.below(input.size())] = random.below(256);
    }
  }
  const char* corpus = std::getenv("DEPTHWALL_CORPUS");
  if (corpus == nullptr) return;
  int count = 0;
  for (const auto& file : std::filesystem::directory_iterator(std::filesystem::path(corpus) / name)) {
    EXPECT_NO_THROW(run(read_bytes(file.path()))) << file.path();
    ++count;
  }
  std::cout << name << ": " << count << " inputs from the corpus\n";
}

TEST(MutatedInput, IsTakenOrRefusedByEveryParser) {
  for (const FuzzTarget& target : fuzz_targets()) try_inputs(target.name, target.seeds(), target.run);
}

class MutatedStreams : public OnBackend {};

TEST_P(MutatedStreams, GiveTheSameBooksAsTheCpu) {
  for (const ScriptedFeed& scripted : scripted_feeds()) {
    Mirror mirror(GetParam(), scripted.feed);
    try_inputs(scripted.name, line_seeds(scripted), [&](ByteView input) { play_lines(scripted, input, mirror); });
  }
}

DW_TEST_ON(MutatedStreams, "gpu");

}  // namespace
}  // namespace depthwall::test
