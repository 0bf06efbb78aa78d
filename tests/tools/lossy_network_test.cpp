// A simulator and a node as processes in two network namespaces, with nftables between them.
#include <fmt/core.h>

#include <csignal>
#include <regex>

#include "tests/support/own_network.hpp"
#include "tests/support/simulated_day.hpp"

namespace depthwall::test {
namespace {

using testing::HasSubstr;
using testing::Not;

u64 number_after(const std::string& lead, const std::string& text) {
  std::smatch match;
  if (!std::regex_search(text, match, std::regex(lead + "([0-9]+)"))) throw std::runtime_error(lead + "? " + text);
  return std::stoull(match[1]);
}

void filter(const std::string& rules) {
  shell(fmt::format(R"(nft -f - <<'END'
      table ip wire {{
        counter a {{}}
        counter b {{}}
        counter both {{}}
        chain in {{
          type filter hook input priority 0;
          {}
        }}
      }}
END)",
                    rules));
}

u64 counted(const std::string& name) { return number_after("packets ", shell("nft list counter ip wire " + name)); }

class LossyNetwork : public testing::Test {
 protected:
  static constexpr u64 kRate = 4000;

  static Words lines(const std::string& feed, const std::string& interface) {
    return {"--feed", feed, "--line-a", "239.1.1.1:5001", "--line-b", "239.1.1.2:5002", "--interface", interface};
  }

  static Process node(const std::string& feed, const Words& more) {
    return Process(Words{"node", "--venue", "X", "--listen", ":0", "--backend", "cpu", "--max-orders", "100000"} +
                   lines(feed, FarHost::kNearIp) + more);
  }

  static Words sim(const std::string& feed, u64 rate = kRate) {
    return Words{"sim", "--rate", std::to_string(rate)} + lines(feed, FarHost::kIp);
  }

  // Every level of the node's ladders, against the reference book.
  static void expect_reference_books(const Process& live, Feed feed, u64 messages) {
    sim::ExchangeConfig day{.profile = sim::profile_named("2019").fitted_to(messages)};
    day.profile.messages_per_second = kRate;
    std::multiset<std::string> expected;
    for (const auto& [name, book] : ReferenceDay(feed, simulated_day(feed, day, messages)).books_after(messages)) {
      for (const auto& [side, levels] : {std::pair{"B", std::get<1>(book)}, {"S", std::get<2>(book)}}) {
        for (std::size_t rank = 0; rank < std::min<std::size_t>(levels.size(), 32); ++rank) {
          const Level& level = levels[rank];
          expected.insert(fmt::format("{},{},{},{}.{:04},{}", name, side, rank + 1, level.price / kDollar,
                                      level.price % kDollar / (kDollar / 10'000), level.shares));
        }
      }
    }
    std::multiset<std::string> shown;
    std::istringstream rows(books({"--from", live.address()}));
    std::string row;
    for (std::getline(rows, row); std::getline(rows, row);) shown.insert(row.substr(0, row.rfind(',')));
    EXPECT_GT(shown.size(), 100);
    EXPECT_EQ(shown, expected);
  }

  static void expect_packets_add_up(const Process& live, const std::string& sim_log) {
    for (const std::string line : {"a", "b"}) {
      const u64 sent = number_after("line " + line + " sent ", sim_log);
      const std::string label = "line=\"" + line + "\"";
      EXPECT_TRUE(eventually([&] {
        const Scrape scrape(live);
        return sent == counted(line) + scrape.sum("socket_overflows_total", label) + scrape.sum("packets_total", label);
      })) << sim_log
          << live.get("/metrics");
    }
  }

  static void repairs_a_fifth_lost_on_each_line(Feed feed, const std::string& name) {
    constexpr u64 kMessages = 12'000;
    const FarHost exchange;
    filter(
        "udp dport 5001 numgen random mod 100 < 20 counter name a drop\n"
        "udp dport 5002 numgen random mod 100 < 20 counter name b drop");
    const Words server{"--rerequest", "192.0.2.1:5003"};
    const Process live = node(name, server + Words{"--rerequest-wait-ms", "60000"});
    ASSERT_TRUE(reaches(live, "X stale"));
    Process sender =
        exchange.start(sim(name) + server +
                       Words{"--messages", std::to_string(kMessages), "--packet-messages", "1", "--linger", "200"});
    ASSERT_TRUE(reaches(live, "X closed"));
    expect_reference_books(live, feed, kMessages);
    expect_packets_add_up(live, sender.stop().err);
    const Scrape scrape(live);
    EXPECT_EQ(std::pair(scrape.sum("messages_total"), scrape.sum("messages_lost_total")), std::pair(kMessages, 0UL));
    EXPECT_GT(counted("a") + counted("b"), kMessages * 2 * 18 / 100);
    // One packet in 25 is lost on both lines, and near gaps share a request.
    EXPECT_GT(scrape.sum("repair_messages_total"), kMessages / 40);
    EXPECT_LT(scrape.sum("rerequests_total"), 2 * scrape.sum("repair_messages_total"));
  }
};

TEST_F(LossyNetwork, ItchIsWholeWithAFifthLostOnEachLine) {
  in_own_network([] { repairs_a_fifth_lost_on_each_line(Feed::kItch, "itch"); });
}

TEST_F(LossyNetwork, DeepIsWholeWithAFifthLostOnEachLine) {
  in_own_network([] { repairs_a_fifth_lost_on_each_line(Feed::kIexDeep, "iex-deep"); });
}

TEST_F(LossyNetwork, WithoutRecoveryTheLostCountIsWhatNftablesDroppedOnBothLines) {
  in_own_network([] {
    const FarHost exchange;
    // Each line's loss is a hash of the sequence number, so that one rule can count what both lose.
    const auto loses = [](int seed) { return fmt::format("jhash @th,176,32 mod 100 seed {} < 20", seed); };
    filter(
        fmt::format("@th,208,16 != 1 accept\n"
                    "udp dport 5001 {0} {1} counter name both\n"
                    "udp dport 5001 {0} counter name a drop\n"
                    "udp dport 5002 {1} counter name b drop",
                    loses(1), loses(2)));
    const Process live = node("itch", {"--reorder-ms", "1000"});
    ASSERT_TRUE(reaches(live, "X stale"));
    Process sender =
        exchange.start(sim("itch") + Words{"--messages", "4000", "--packet-messages", "1", "--linger", "200"});
    ASSERT_TRUE(eventually([&] {
      const Scrape scrape(live);
      return scrape.sum("messages_total") + scrape.sum("messages_lost_total") == 4000;
    }));
    expect_packets_add_up(live, sender.stop().err);
    const Scrape scrape(live);
    EXPECT_GT(counted("both"), 100);
    EXPECT_GE(scrape.sum("messages_lost_total"), counted("both"));
    EXPECT_LE(scrape.sum("messages_lost_total"), counted("both") + scrape.sum("socket_overflows_total"));
    EXPECT_EQ(states_of(live), "X incomplete");
    EXPECT_EQ(run({"book", "--from", live.address()}).code, 3);
  });
}

TEST_F(LossyNetwork, WhatAFrozenNodeMissesIsCountedAsSocketOverflow) {
  in_own_network([] {
    const FarHost exchange;
    filter("");
    const Process live = node("itch", {});
    ASSERT_TRUE(reaches(live, "X stale"));
    live.signal(SIGSTOP);
    const Words day = sim("itch", 1'000'000) + Words{"--messages", "250000", "--packet-messages", "1"};
    const Outcome sent = exchange.start(day).wait();  // More than the largest buffer that a node asks for.
    live.signal(SIGCONT);
    expect_packets_add_up(live, sent.err);
    EXPECT_GT(Scrape(live).sum("socket_overflows_total"), 0);

    ASSERT_EQ(exchange.start(day + Words{"--skip", "249999"}).wait().code, 0);
    ASSERT_TRUE(reaches(live, "X incomplete"));
    EXPECT_TRUE(eventually([&] {
      const Scrape scrape(live);
      return scrape.sum("messages_total") + scrape.sum("messages_lost_total") == 250'000;
    }));
  });
}

TEST_F(LossyNetwork, AKilledNodeRejoinsFromASnapshotAndNoLogHoldsThePassword) {
  in_own_network([] {
    const FarHost exchange;
    const TempFolder folder;
    const Words servers{"--rerequest", "192.0.2.1:5003", "--snapshot", "192.0.2.1:5004", "--credentials"};
    const Words login{folder.write("login", "user = desk1\npassword = s3cret\n")};
    Process sender = exchange.start(sim("itch") + servers + login +
                                    Words{"--messages", "210000", "--skip", "200000", "--linger", "200"});
    std::ignore = sender.logged("snapshots on ");
    {
      Process refused = node("itch", servers + Words{folder.write("wrong", "user = desk1\npassword = s3cre\n")});
      EXPECT_THAT(refused.logged("that failed: "), HasSubstr("refused the credentials"));
      EXPECT_TRUE(reaches(refused, "X incomplete"));
      EXPECT_THAT(refused.stop().err, Not(HasSubstr("s3cre")));
      const Process killed = node("itch", servers + login);
      std::ignore = killed.logged("the snapshot has ");
    }
    Process live = node("itch", servers + login);
    ASSERT_TRUE(reaches(live, "X closed"));
    expect_reference_books(live, Feed::kItch, 210'000);
    const Scrape scrape(live);
    EXPECT_EQ(scrape.sum("messages_total") + scrape.sum("messages_superseded_total"), 210'000);
    EXPECT_THAT(live.stop().err + sender.stop().err, Not(HasSubstr("s3cret")));
  });
}

TEST_F(LossyNetwork, ALateDeepNodeReplaysTheSessionOverTcp) {
  in_own_network([] {
    const FarHost exchange;
    const Words server{"--rerequest-tcp", "192.0.2.1:5003"};
    const Process sender =
        exchange.start(sim("iex-deep") + server + Words{"--messages", "60000", "--skip", "50000", "--linger", "200"});
    const Process live = node("iex-deep", server);
    ASSERT_TRUE(reaches(live, "X closed"));
    expect_reference_books(live, Feed::kIexDeep, 60'000);
  });
}

TEST_F(LossyNetwork, EachLineMayComeByItsOwnInterface) {
  in_own_network([] {
    const FarHost exchange;
    const Process live = node("itch", {"--interface-b", "127.0.0.1"});
    ASSERT_TRUE(reaches(live, "X stale"));
    const Words day{"sim", "--messages", "100", "--line-a"};
    ASSERT_EQ(exchange.start(day + Words{"239.1.1.1:5001", "--interface", FarHost::kIp}).wait().code, 0);
    ASSERT_EQ(run(day + Words{"239.1.1.9:5009", "--interface", FarHost::kNearIp, "--line-b", "239.1.1.2:5002",
                              "--interface-b", "127.0.0.1"})
                  .code,
              0);
    for (const std::string line : {"a", "b"}) {
      EXPECT_TRUE(eventually([&] { return Scrape(live).sum("packets_total", "line=\"" + line) > 0; })) << line;
    }
  });
}

TEST_F(LossyNetwork, RecordingsPassThroughTsharkTcpreplayAndTcpdump) {
  in_own_network([] {
    const FarHost exchange;
    const TempFolder folder;
    const std::string day = folder.path("day");
    const std::string recorded = folder.path("recorded.pcap");
    const std::string dumped = folder.path("dumped.pcap");
    ASSERT_EQ(run({"sim", "--messages", "1000", "--output", day}).code, 0);
    const std::string expected = books({day});
    const auto holds_the_day = [&](const std::string& file) {
      return eventually([&] { return run({"book", file, "--format", "csv", "--depth", "32"}).out == expected; });
    };
    const Words line{"--line-a", "239.1.1.1:5001", "--interface"};
    const auto replay = [&](const std::string& file) {
      return exchange.start(Words{"replay", file, "--speed", "max"} + line + Words{FarHost::kIp}).wait().code;
    };

    Process recorder(Words{"record", "--output", recorded} + line + Words{FarHost::kNearIp});
    Process tcpdump({"-i", "near", "-U", "--immediate-mode", "-s", "2000", "-w", dumped, "udp"}, "tcpdump");
    std::ignore = recorder.logged("recording to ") + tcpdump.logged("listening on ");
    ASSERT_EQ(replay(day), 0);
    ASSERT_TRUE(holds_the_day(recorded) && holds_the_day(dumped));
    ASSERT_EQ(recorder.stop().code + tcpdump.stop().code, 0);
    EXPECT_EQ(shell("tshark -r " + recorded +
                    " -d udp.port==5001,moldudp64 -T fields -e moldudp64.msgseq | tr , '\\n' | grep -c ."),
              "1000\n");
    EXPECT_THAT(shell("capinfos " + recorded), HasSubstr("nanosecond"));

    for (const bool by_tcpreplay : {true, false}) {
      const Process live = node("itch", {});
      ASSERT_TRUE(reaches(live, "X stale"));
      EXPECT_EQ(by_tcpreplay ? exchange.start({"-i", "far", "--topspeed", recorded}, "tcpreplay").wait().code
                             : replay(dumped),
                0);
      ASSERT_TRUE(exports(live, R"(depthwall_messages_total{venue="X"} 1000)"));
      EXPECT_TRUE(eventually(
          [&] { return run({"book", "--from", live.address(), "--format", "csv", "--depth", "32"}).out == expected; }));
    }
  });
}

}  // namespace
}  // namespace depthwall::test
