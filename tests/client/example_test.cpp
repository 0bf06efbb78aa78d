// The installed library, as an outside project meets it.
#include "tests/client/rig.hpp"

namespace depthwall::test {
namespace {

TEST(ClientExample, BuildsAgainstTheInstalledPackageAndPrintsQuotesAndOrders) {
  const TempFolder folder;
  const std::string source = DEPTHWALL_SOURCE;
  const std::string example = source + "/common/client/example";
  EXPECT_THAT(read_text(source + "/docs/clients.md"), testing::HasSubstr(read_text(example + "/quotes.cpp")));
  EXPECT_THAT(read_text(source + "/docs/records.md"), testing::HasSubstr(read_text(example + "/orders.cpp")));
  for (const Words& step : {
           Words{"--install", DEPTHWALL_BUILD, "--component", "client", "--prefix", folder.path("prefix")},
           Words{"-S", example, "-B", folder.path("build"), "-G", DEPTHWALL_GENERATOR,
                 std::string("-DCMAKE_CXX_COMPILER=") + DEPTHWALL_CXX, "-DCMAKE_PREFIX_PATH=" + folder.path("prefix")},
           Words{"--build", folder.path("build")},
       }) {
    const Outcome outcome = Process(step, DEPTHWALL_CMAKE).wait();
    ASSERT_EQ(outcome.code, 0) << outcome.out << outcome.err;
  }
  Process node = start_node(small_day(folder));
  const Process quotes({"ABC", node.address()}, folder.path("build/quotes"));
  EXPECT_EQ(quotes.logged("closed, bid "), "5000000");
  EXPECT_EQ(Process({"ABC", node.address()}, folder.path("build/orders")).logged("5 add 300 at "), "6000000000");
  const std::string address = node.address();
  node.stop();
  EXPECT_THAT(quotes.logged("stale: "), testing::StartsWith(address));
}

}  // namespace
}  // namespace depthwall::test
