// What someone on the network sees of a link.
#include <fmt/core.h>

#include "tests/support/messages.hpp"
#include "tests/support/own_network.hpp"

namespace depthwall::test {
namespace {

using testing::HasSubstr;

constexpr const char* kSymbol = "HUSHHUSH";  // Too long for a cipher to spell by chance.

// With keys and without. The second shows that the capture would hold the symbol.
class LinkOnTheWire : public testing::TestWithParam<bool> {
 protected:
  LinkOnTheWire() { run({"keygen", "--output", folder.path("rack")}); }

  [[nodiscard]] Words keys() const { return GetParam() ? Words{"--key", folder.path("rack.key")} : Words{}; }

  [[nodiscard]] Process start(const Words& arguments) const {
    return Process(Words{"UCX_TLS=tcp", depthwall_program()} + arguments + keys() + Words{"--backend", "cpu"}, "env");
  }

  [[nodiscard]] Process tap() const {
    return Process({"-i", "lo", "-U", "-B", "65536", "-w", folder.path("wire")}, "tcpdump");
  }

  void expect_symbol_only_without_keys() const {
    const auto holds = [&](const char* text) { return read_text(folder.path("wire")).find(text) != std::string::npos; };
    shell("bash -c 'echo end-of-capture >/dev/udp/127.0.0.1/9'");
    ASSERT_TRUE(eventually([&] { return holds("end-of-capture"); }));
    EXPECT_EQ(holds(kSymbol), !GetParam());
  }

  TempFolder folder;
  Words day{"--file", folder.write("day", binary_file(Messages{Itch{.stock = kSymbol}.add(1, 'B', 100, 10'000)})),
            "--max-orders", "1000"};
};

TEST_P(LinkOnTheWire, ShowsANodesSymbolsOnlyWithoutKeys) {
  in_own_network([&] {
    const Process tcpdump = tap();
    std::ignore = tcpdump.logged("listening on ");
    const Process node = start(Words{"node", "--venue", "XNAS", "--listen", ":7001"} + day);
    const Process aggregator = start({"aggregator", "--from", ":7001", "--listen", ":7000"});
    std::ignore = aggregator.logged("XNAS is closed");
    expect_symbol_only_without_keys();

    EXPECT_THAT(books(Words{"--from", ":7000"} + keys()), HasSubstr(kSymbol));
    for (const char* service : {":7000", ":7001"}) {
      const Words status = Words{"status", "--from", service} + keys();
      EXPECT_THAT(run(status).out, HasSubstr(GetParam() ? "tcp, encrypted" : "tcp, not encrypted"));
      EXPECT_THAT(run(status + Words{"--format", "json"}).out, HasSubstr(fmt::format("\"encrypted\": {}", GetParam())));
    }
    EXPECT_THAT(node.get("/metrics") + aggregator.get("/metrics"), testing::Not(HasSubstr(kSymbol)));
  });
}

TEST_P(LinkOnTheWire, ShowsAPanelsSymbolsOnlyWithoutKeys) {
  in_own_network([&] {
    const Process tcpdump = tap();
    std::ignore = tcpdump.logged("listening on ");
    const auto panel = [&](const std::string& column) {
      return start(Words{"wall",        "--headless",    "--size", "960x540", "--panels", "2x1",       "--place",
                         column + ",1", "--symbol",      kSymbol,  "--fps",   "5",        "--seconds", "600",
                         "--listen",    ":701" + column, "--peer", ":7011",   "--peer",   ":7012"} +
                   day);
    };
    const Process lead = panel("1");
    ASSERT_TRUE(exports(lead, "\ndepthwall_panel_leads 1"));
    const Process follower = panel("2");
    std::ignore = follower.logged("following the panel at ");
    const u64 joined_at = Scrape(lead).sum("frame_number");
    ASSERT_TRUE(eventually([&] { return Scrape(follower).sum("frame_number") > joined_at + 3; }));
    expect_symbol_only_without_keys();
  });
}

INSTANTIATE_TEST_SUITE_P(, LinkOnTheWire, testing::Bool(),
                         [](const auto& info) { return info.param ? "WithKeys" : "WithoutKeys"; });

}  // namespace
}  // namespace depthwall::test
