// A running wall, steered by `ctl`, its watchlist and the keyboard and mouse of a real window.
#include "kernels/stage/palette.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/picture.hpp"
#include "tests/support/process.hpp"

namespace depthwall::test {
namespace {

using testing::HasSubstr;

class Steering : public OnBackend {
 protected:
  [[nodiscard]] std::string day() const {
    return folder.write(
        "day", binary_file(Messages{Itch{1, "AAA"}.add(1, 'B', 100, 10'000), Itch{1, "AAA"}.add(2, 'S', 100, 20'000),
                                    Itch{2, "BBB"}.add(3, 'B', 100, 10'000)}));
  }

  [[nodiscard]] Words wall_flags(Words more) const {
    more.insert(more.begin(), {"wall", "--file", day(), "--max-orders", "1000", "--fps", "10", "--seconds", "600",
                               "--listen", ":0", "--backend", GetParam()});
    return more;
  }

  static Outcome ctl(const Process& wall, Words more = {}) {
    more.insert(more.begin(), {"ctl", "--to", wall.logged("takes ctl on ")});
    return run(more);
  }

  static bool comes_to_show(const Process& wall, const std::string& symbols) {
    return eventually([&] { return ctl(wall).out == symbols; });
  }

  [[nodiscard]] Picture fetch(const Process& wall) const {
    EXPECT_EQ(ctl(wall, {"--screenshot", folder.path("fetched.png")}).code, 0);
    return Picture(folder.path("fetched.png"));
  }

  TempFolder folder;
};

TEST_P(Steering, CtlChangesTheSymbolsAndFetchesThePicture) {
  Process wall(wall_flags({"--headless", "--size", "961x540", "--screenshot", folder.path("own.png")}));
  ASSERT_TRUE(comes_to_show(wall, "AAA\nBBB\n"));
  const Outcome refused = ctl(wall, {"--symbol", "bbb", "--symbol", "ZZZ"});
  EXPECT_EQ(refused.code, 1);
  EXPECT_THAT(refused.err, HasSubstr("unknown symbol 'ZZZ'"));
  EXPECT_EQ(ctl(wall).out, "AAA\nBBB\n");
  EXPECT_EQ(ctl(wall, {"--symbol", "bbb"}).out, "BBB\n");
  EXPECT_THAT(run({"status", "--from", wall.logged("takes ctl on ")}).err, HasSubstr("this is a wall"));
  EXPECT_EQ(ctl(wall, {"--reset"}).out, "AAA\nBBB\n");

  const Picture fetched = fetch(wall);
  EXPECT_EQ(wall.stop().code, 0);
  ASSERT_EQ(std::pair(fetched.width, fetched.height), std::pair(961, 540));
  const Picture::Area ladder{0, 80, 758, 200};
  EXPECT_THAT(fetched.crop(ladder), testing::Contains(stage::kRising));
  const Picture own(folder.path("own.png"));
  // The rows left out on the right have a badge that counts seconds.
  for (const Picture::Area& area : {ladder, Picture::Area{758, 80, 203, 120}, Picture::Area{758, 220, 203, 60}}) {
    EXPECT_TRUE(fetched.crop(area) == own.crop(area)) << "at " << area.x << ", " << area.y;
  }
}

TEST_P(Steering, TheWallFollowsItsWatchlistAndNamesWhatNoVenueHas) {
  Process wall(wall_flags({"--headless", "--size", "640x360", "--watchlist", folder.write("list.csv", "bbb\r\n")}));
  EXPECT_TRUE(comes_to_show(wall, "BBB\n"));
  std::filesystem::rename(folder.write("saved", "Symbol\nBBB\nTYPO\nAAA\n"), folder.path("list.csv"));
  EXPECT_TRUE(comes_to_show(wall, "BBB\nAAA\n"));
  EXPECT_THAT(wall.stop().err, HasSubstr("no venue has 1 of the watchlist's symbols: TYPO"));
}

TEST_P(Steering, TheWallFollowsItsLayoutFileAndCtlReplacesIt) {
  const auto layout = [&](const std::string& name, const std::string& symbol) {
    std::filesystem::rename(
        folder.write("saved", "[[pane]]\r\nview = 'ladder'\r\nat = [0, 0, 12, 12]\r\nsymbol = " + symbol),
        folder.path(name));
    return folder.path(name);
  };
  Process wall(wall_flags({"--headless", "--size", "640x360", "--layout", layout("wall.toml", "1")}));
  EXPECT_TRUE(comes_to_show(wall, "AAA\n"));
  layout("wall.toml", "2");
  EXPECT_TRUE(comes_to_show(wall, "BBB\n"));
  layout("wall.toml", "99");
  EXPECT_THAT(wall.logged("keeping the last layout: "), HasSubstr("wall.toml:4: symbol must be"));
  EXPECT_EQ(ctl(wall).out, "BBB\n");

  EXPECT_EQ(ctl(wall, {"--layout", "grid"}).out, "AAA\nBBB\n");
  EXPECT_EQ(ctl(wall, {"--layout", layout("sent.toml", "1")}).out, "AAA\n");
  EXPECT_EQ(ctl(wall, {"--layout", folder.path("wall.toml")}).code, 2);
  EXPECT_EQ(ctl(wall, {"--reset"}).out, "BBB\n");
}

DW_TEST_ON(Steering, "cpu", "gpu");

class SteeringInAWindow : public Steering {
 protected:
  void SetUp() override {
    Steering::SetUp();
    if (IsSkipped()) return;
    if (!has_programs({"Xvfb", "xdotool", "xset"})) GTEST_SKIP() << "needs Xvfb, xdotool and xset";
    // Xvfb picks a free display, and writes its number once it is ready.
    const std::string start = R"(exec Xvfb -displayfd 3 -noreset -nolisten tcp -screen 0 800x450x24 3>"$0")";
    screen_ = std::make_unique<Process>(Words{"-c", start, folder.path("display")}, "sh");
    ASSERT_TRUE(eventually([&] { return read_text(folder.path("display")).ends_with('\n'); }));
    display_ = "DISPLAY=:" + std::to_string(std::stoi(read_text(folder.path("display"))));
  }

  void TearDown() override {
    if (screen_) screen_->stop();  // So that it removes its lock and socket.
  }

  [[nodiscard]] Process on_screen(const std::string& program, Words arguments) const {
    arguments.insert(arguments.begin(), {display_, program});
    return Process(arguments, "env");
  }

  void use_mouse(const Words& actions) const { EXPECT_EQ(on_screen("xdotool", actions).wait().code, 0); }

  void press(Words keys) const {
    keys.insert(keys.begin(), {"mousemove", "200", "200", "key"});  // With no window manager, keys follow the pointer.
    use_mouse(keys);
  }

 private:
  std::unique_ptr<Process> screen_;
  std::string display_;
};

TEST_P(SteeringInAWindow, KeysSearchZoomPauseAndClose) {
  Process wall = on_screen(depthwall_program(), wall_flags({"--size", "800x450"}));
  ASSERT_TRUE(comes_to_show(wall, "AAA\nBBB\n"));
  press({"slash", "x", "BackSpace", "b", "Return"});
  EXPECT_TRUE(comes_to_show(wall, "BBB\n"));
  press({"space"});
  EXPECT_TRUE(eventually([&] { return ctl(wall).err.find("paused") != std::string::npos; }));
  press({"space", "Escape"});
  EXPECT_TRUE(comes_to_show(wall, "AAA\nBBB\n"));
  EXPECT_THAT(ctl(wall).err, testing::Not(HasSubstr("paused")));
  press({"l", "l", "l"});
  EXPECT_TRUE(comes_to_show(wall, "AAA\n"));
  press({"Escape", "Escape", "slash", "b", "Return"});
  EXPECT_TRUE(comes_to_show(wall, "BBB\n")) << "Escape never closes it";
  press({"ctrl+q"});
  EXPECT_EQ(wall.wait().code, 0);
}

TEST_P(SteeringInAWindow, SpaceFreezesALiveWallUnderABanner) {
  Process wall = on_screen(depthwall_program(), {"demo", "--file", day(), "--fps", "10", "--listen", ":0", "--size",
                                                 "800x450", "--backend", GetParam()});
  ASSERT_TRUE(comes_to_show(wall, "AAA\nBBB\n"));
  const auto top_middle = [&] { return fetch(wall).pixels.at(400); };
  press({"space"});
  EXPECT_TRUE(eventually([&] { return top_middle() == stage::kWarning; }));
  EXPECT_THAT(ctl(wall).err, HasSubstr("paused"));
  press({"Escape"});
  EXPECT_TRUE(eventually([&] { return top_middle() == stage::kHeaderGround; }));
  EXPECT_EQ(wall.stop().code, 0);
}

TEST_P(SteeringInAWindow, TheMousePointsDragsClicksAndSeeks) {
  const std::string file = folder.path("sim.itch");
  ASSERT_EQ(run({"sim", "--messages", "12000", "--rate", "10", "--output", file}).code, 0);
  const std::string layout = folder.write(
      "l.toml", "[[pane]]\nview = 'heatmap'\nat = [0, 0, 8, 12]\n[[pane]]\nview = 'active'\nat = [8, 0, 4, 12]");
  Process wall = on_screen(depthwall_program(), {"wall", "--file", file, "--start", "09:45", "--speed", "0.001",
                                                 "--layout", layout, "--max-orders", "10000", "--fps", "10", "--listen",
                                                 ":0", "--size", "800x450", "--backend", GetParam()});
  const auto comes_to_have = [&](const Picture::Area& area, stage::Colour colour, bool has = true) {
    return eventually([&] { return (std::ranges::count(fetch(wall).crop(area), colour) != 0) == has; });
  };
  ASSERT_TRUE(comes_to_have({400, 438, 20, 8}, stage::kTrend)) << "the bar, filled as far as --start";
  ASSERT_TRUE(comes_to_have({490, 60, 40, 350}, stage::kInk)) << "the last price";
  const std::string first = ctl(wall).out;

  use_mouse({"mousemove", "200", "200"});
  EXPECT_TRUE(comes_to_have({212, 212, 8, 8}, stage::kHeaderGround)) << "the crosshair's card";
  const Picture::Area frame{0, 300, 8, 1};
  use_mouse({"mousedown", "1", "mousemove", "400", "200", "mouseup", "1"});
  EXPECT_TRUE(comes_to_have(frame, stage::kTrend)) << "the past is framed";
  press({"n"});
  EXPECT_TRUE(comes_to_have(frame, stage::kTrend, false));

  use_mouse({"mousemove", "730", "443", "click", "1"});
  EXPECT_TRUE(comes_to_have({700, 438, 20, 8}, stage::kTrend)) << "the bar, filled as far as the click";
  use_mouse({"mousemove", "600", "160", "click", "1"});
  EXPECT_TRUE(eventually([&] { return ctl(wall).out != first; })) << "a row's symbol is open";
  EXPECT_EQ(wall.stop().code, 0);
}

TEST_P(SteeringInAWindow, AKioskFillsItsMonitorAndKeepsItAwake) {
  const Outcome absent = on_screen(depthwall_program(), wall_flags({"--kiosk", "--monitor", "2"})).wait();
  EXPECT_EQ(absent.code, 2);
  EXPECT_THAT(absent.err, HasSubstr("use one of 1 ("));

  const auto screen_saver = [&] { return on_screen("xset", {"q"}).wait().out; };
  ASSERT_EQ(on_screen("xset", {"s", "300"}).wait().code, 0);
  Process wall = on_screen(depthwall_program(), wall_flags({"--kiosk", "--monitor", "1"}));
  ASSERT_TRUE(comes_to_show(wall, "AAA\nBBB\n"));
  EXPECT_EQ(fetch(wall).width, 800);
  EXPECT_THAT(screen_saver(), HasSubstr("timeout:  0 "));
  press({"Escape", "1"});
  for (int round = 0; round < 3; ++round) EXPECT_EQ(ctl(wall).out, "AAA\nBBB\n");  // Keys are read before each answer.
  press({"ctrl+q"});
  EXPECT_EQ(wall.wait().code, 0);
  EXPECT_TRUE(eventually([&] { return screen_saver().find("timeout:  300 ") != std::string::npos; }));
}

TEST_P(SteeringInAWindow, AKioskStaysUpWithoutFocusAndWithoutItsMonitor) {
  Process wall = on_screen(depthwall_program(), wall_flags({"--kiosk"}));
  ASSERT_TRUE(comes_to_show(wall, "AAA\nBBB\n"));
  for (const char* event : {"xdotool search --name Depthwall windowfocus --sync", "xdotool windowfocus 0",
                            "xrandr --output screen --off --fb 800x450", "xrandr --output screen --mode 800x450"}) {
    const Outcome outcome = on_screen("sh", {"-c", event}).wait();
    ASSERT_EQ(outcome.code, 0) << event << ": " << outcome.err;
    for (int round = 0; round < 3; ++round) EXPECT_EQ(ctl(wall).out, "AAA\nBBB\n") << event;
    EXPECT_EQ(on_screen("xdotool", {"search", "--onlyvisible", "--name", "Depthwall"}).wait().code, 0) << event;
  }
  EXPECT_EQ(fetch(wall).width, 800);
  EXPECT_EQ(wall.stop().code, 0);
}

DW_TEST_ON(SteeringInAWindow, "cpu", "gpu");

}  // namespace
}  // namespace depthwall::test
