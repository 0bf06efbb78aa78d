// Several wall processes that draw one canvas.
#include <dlfcn.h>
#include <sys/socket.h>

#include <csignal>

#include "common/base/descriptor.hpp"
#include "common/base/socket.hpp"
#include "common/control/control_socket.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/picture.hpp"
#include "tests/support/process.hpp"

namespace depthwall::test {
namespace {

double metric(const Process& panel, const std::string& series) {
  const std::string all = panel.get("/metrics");
  const std::string lead = "\ndepthwall_" + series + " ";
  return all.find(lead) == std::string::npos ? -1 : std::stod(all.substr(all.find(lead) + lead.size()));
}

bool reaches(const Process& panel, const std::string& series, double value) {
  return eventually([&] { return metric(panel, series) == value; });
}

bool keeps_drawing(const Process& panel) {
  const double before = metric(panel, "frames_total");
  return eventually([&] { return metric(panel, "frames_total") >= before + 10; });
}

// Two panels of 480x540 with a bezel of 20 between them. The market is a file that each reads for itself.
class Panels : public OnBackend {
 protected:
  Panels() { EXPECT_EQ(run({"sim", "--messages", "20000", "--rate", "200", "--output", folder.path("day")}).code, 0); }

  // At speed 50 a panel records the day's heat, and at max it has almost none of its own.
  [[nodiscard]] std::unique_ptr<Process> start(int place, const std::string& speed,
                                               const std::string& link = "ucx") const {
    const std::string column = std::to_string(place + 1);
    // NCCL takes two ranks on one GPU only if they seem to be on different hosts.
    Words words{"NCCL_HOSTID=panel" + column, "NCCL_SOCKET_IFNAME=lo", depthwall_program(), "wall", "--headless"};
    for (const auto& [flag, value] : std::map<std::string, std::string>{{"--file", folder.path("day")},
                                                                        {"--speed", speed},
                                                                        {"--max-orders", "100000"},
                                                                        {"--backend", GetParam()},
                                                                        {"--seconds", "600"},
                                                                        {"--fps", "20"},
                                                                        {"--size", "980x540"},
                                                                        {"--panels", "2x1"},
                                                                        {"--bezel", "20"},
                                                                        {"--place", column + ",1"},
                                                                        {"--panel-link", link},
                                                                        {"--listen", ports[place].address.text()}}) {
      words.insert(words.end(), {flag, value});
    }
    for (const ReservedPort& port : ports) words.insert(words.end(), {"--peer", port.address.text()});
    return std::make_unique<Process>(words, "env");
  }

  static bool closes(const Process& panel) { return reaches(panel, R"(venue_state{state="closed",venue="XNAS"})", 1); }

  [[nodiscard]] u64 frame_of(int place) const {
    control::Request request;
    request.mutable_wall();
    return ask(ports[place].address, request).wall().frame();
  }

  [[nodiscard]] Outcome ctl(int place, Words more) const {
    more.insert(more.begin(), {"ctl", "--to", ports[place].address.text()});
    return run(more);
  }

  // Below the strip and the header, whose ages tick.
  [[nodiscard]] std::vector<u32> body_of(int place) const {
    EXPECT_EQ(ctl(place, {"--screenshot", folder.path("panel.png")}).code, 0);
    return Picture(folder.path("panel.png")).crop({0, 70, 480, 250});
  }

  void expect_following(const Process& lead, const Process& follower, const std::string& link) const {
    ASSERT_TRUE(reaches(lead, "panel_followers{link=\"" + link + "\"}", 1)) << link << "\n"
                                                                            << lead.log() << follower.log();
    ASSERT_TRUE(reaches(follower, "panel_leads", 0));
    EXPECT_TRUE(keeps_drawing(follower));
  }

  TempFolder folder;
  std::array<ReservedPort, 2> ports;
};

TEST_P(Panels, PresentTheSameFramesAndAreSteeredThroughEither) {
  const auto lead = start(0, "max");
  ASSERT_TRUE(closes(*lead));
  ASSERT_TRUE(keeps_drawing(*lead));
  const auto follower = start(1, "max");
  expect_following(*lead, *follower, "ucx");
  // A frame can fall between the two questions, so only agreement proves anything.
  for (int round = 0; round < 3; ++round) {
    EXPECT_TRUE(eventually([&] {
      const u64 first = frame_of(0);
      return frame_of(1) == first;
    }));
  }
  EXPECT_GT(frame_of(1), metric(*follower, "frames_total"));  // It counts the lead's, not its own.

  const std::vector<u32> before = body_of(1);
  const Outcome steered = ctl(1, {"--layout", "focus", "--screenshot", folder.path("steered.png")});
  EXPECT_TRUE(Picture(folder.path("steered.png")).crop({0, 70, 480, 250}) != before);
  EXPECT_EQ(std::ranges::count(steered.out, '\n'), 1);
  EXPECT_EQ(ctl(0, {}).out, steered.out);
}

TEST_P(Panels, AFrozenPanelStopsNoOtherAndComesBack) {
  const auto lead = start(0, "max");
  ASSERT_TRUE(closes(*lead));
  const auto follower = start(1, "max");
  expect_following(*lead, *follower, "ucx");

  follower->signal(SIGSTOP);
  EXPECT_TRUE(keeps_drawing(*lead));
  EXPECT_GT(metric(*lead, "panel_frames_late_total"), 0);
  follower->signal(SIGCONT);
  expect_following(*lead, *follower, "ucx");

  lead->signal(SIGSTOP);
  ASSERT_TRUE(reaches(*follower, "panel_leads", 1));
  EXPECT_TRUE(keeps_drawing(*follower));
  lead->signal(SIGCONT);
  // Which of them then leads depends on how long it was away.
  EXPECT_TRUE(eventually([&] { return metric(*lead, "panel_leads") + metric(*follower, "panel_leads") == 1; }));
  EXPECT_TRUE(keeps_drawing(*lead) && keeps_drawing(*follower));
}

TEST_P(Panels, AKilledLeadRejoinsWithTheOthersHistoryAndCanCarryItOn) {
  auto left = start(0, "50");
  ASSERT_TRUE(closes(*left));
  ASSERT_EQ(ctl(0, {"--layout", "focus"}).code, 0);
  const std::vector<u32> history = body_of(0);
  auto right = start(1, "max");
  ASSERT_TRUE(closes(*right));
  expect_following(*left, *right, "ucx");

  left.reset();
  ASSERT_TRUE(reaches(*right, "panel_leads", 1));
  EXPECT_TRUE(keeps_drawing(*right));
  left = start(0, "max");
  ASSERT_TRUE(closes(*left));
  expect_following(*right, *left, "ucx");
  EXPECT_TRUE(body_of(0) == history);

  right.reset();
  ASSERT_TRUE(reaches(*left, "panel_leads", 1));
  EXPECT_TRUE(body_of(0) == history);
}

DW_TEST_ON(Panels, "cpu", "gpu");

class NcclPanels : public Panels {};

TEST_P(NcclPanels, TwoRanksShareFramesAndEitherOutlivesTheOther) {
  if (dlopen("libnccl.so.2", RTLD_LAZY) == nullptr) GTEST_SKIP() << "needs NCCL";
  auto right = start(1, "50", "auto");
  ASSERT_TRUE(closes(*right));
  auto left = start(0, "max");
  expect_following(*right, *left, "ucx");
  const std::vector<u32> over_ucx = body_of(0);

  for (const int signal : {SIGKILL, SIGSTOP}) {
    left.reset();
    left = start(0, "max", "auto");
    expect_following(*right, *left, "nccl");
    ASSERT_EQ(ctl(1, {"--layout", "grid"}).code, 0);
    EXPECT_TRUE(eventually([&] { return body_of(0) != over_ucx; }));
    ASSERT_EQ(ctl(1, {"--layout", "auto"}).code, 0);
    EXPECT_TRUE(eventually([&] { return body_of(0) == over_ucx; }));
    left->signal(signal);
    EXPECT_TRUE(keeps_drawing(*right));
    ASSERT_TRUE(reaches(*right, R"(panel_followers{link="nccl"})", 0));
    EXPECT_TRUE(keeps_drawing(*right));
  }

  left.reset();
  left = start(0, "max", "auto");
  expect_following(*right, *left, "nccl");
  right.reset();
  ASSERT_TRUE(reaches(*left, "panel_leads", 1));
  EXPECT_TRUE(keeps_drawing(*left));
  EXPECT_EQ(left->stop().code, 0);
}

DW_TEST_ON(NcclPanels, "gpu");

}  // namespace
}  // namespace depthwall::test
