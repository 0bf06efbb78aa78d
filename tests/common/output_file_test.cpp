// Results take their name only when they are whole.
#include "common/service/output_file.hpp"

#include <csignal>

#include "tests/support/process.hpp"

namespace depthwall::test {
namespace {

namespace fs = std::filesystem;

std::ptrdiff_t files_in(const TempFolder& folder) { return std::distance(fs::directory_iterator(folder.path("")), {}); }

TEST(OutputFile, ReplacesTheOldFileOnlyOnClosingAndKeepsItsPermissions) {
  const TempFolder folder;
  const std::string path = folder.write("results", "old");
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  OutputFile(path).write("abandoned");
  EXPECT_EQ(files_in(folder), 1);

  OutputFile file(path);
  file.write("new");
  EXPECT_EQ(read_text(path), "old");
  file.close();
  EXPECT_EQ(read_text(path), "new");
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(files_in(folder), 1);
}

TEST(OutputFile, ASignalledCommandKeepsTheOldFileAndLeavesNoOther) {
  const TempFolder folder;
  const std::string path = folder.write("day", "old");
  Process sim({"sim", "--messages", "100000000", "--output", path});
  ASSERT_TRUE(eventually([&] { return files_in(folder) == 2; }));
  EXPECT_EQ(sim.stop().code, -SIGTERM);
  EXPECT_EQ(read_text(path), "old");
  EXPECT_EQ(files_in(folder), 1);
}

}  // namespace
}  // namespace depthwall::test
