// Who may listen, read and steer, with real processes on loopback.
#include <sys/stat.h>

#include <depthwall/records.hpp>

#include "common/base/socket.hpp"
#include "common/service/key_files.hpp"
#include "tests/support/messages.hpp"
#include "tests/support/services.hpp"

namespace depthwall::test {
namespace {

using testing::HasSubstr;

class Keys : public testing::Test {
 protected:
  Keys() {
    for (const char* name : {"server", "reader", "operator", "stranger"}) {
      open[name] = run({"keygen", "--output", folder.path(name)}).out.substr(0, 64);
    }
    allow("\xEF\xBB\xBF# The desk\r\nread " + open["reader"] + " desk four\r\nCONTROL\t" + open["operator"] + "\r\n");
  }

  void allow(const std::string& text) const {
    std::filesystem::rename(folder.write("next", text), folder.path("allow"));
  }

  [[nodiscard]] Words guarded() const {
    return {"--key", folder.path("server.key"), "--allow", folder.path("allow"), "--backend", "cpu"};
  }
  [[nodiscard]] Words as(const std::string& name) const {
    return {"--key", folder.path(name + ".key"), "--server-key", folder.path("server.pub")};
  }
  [[nodiscard]] Words day() const {
    return {"--file", folder.write("day", binary_file(Messages{Itch().add(1, 'B', 100, 10'000)})), "--max-orders",
            "1000"};
  }
  [[nodiscard]] Process node() const {
    return Process(Words{"node", "--venue", "XNAS", "--listen", ":0"} + day() + guarded());
  }

  // As docs/cluster.md has it.
  void join_files(const std::string& into, const Words& parts) const {
    std::string text;
    for (const std::string& part : parts) text += read_text(folder.path(part));
    std::filesystem::rename(folder.write("next", text), folder.path(into));
  }

  static void expect_refusal(const Words& command, int code, const std::string& cause) {
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.code, code) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(outcome.out, "");
  }

  TempFolder folder;
  std::map<std::string, std::string> open;
};

TEST_F(Keys, ASecretIsPrivateAndNeverOverwritten) {
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(folder.path("server.key")).permissions(), perms::owner_read | perms::owner_write);
  EXPECT_EQ(read_text(folder.path("server.pub")), "public " + open["server"] + "\n");
  expect_refusal({"keygen", "--output", folder.path("server")}, 1, "never overwritten");
  expect_refusal({"keygen", "--output", folder.path("")}, 2, "is a folder");
}

TEST_F(Keys, AnAllowListMayHaveNoBreakSpacesAndMixedLineEnds) {
  allow("read\u00A0" + open["reader"] + "\u00A0desk\rcontrol " + open["operator"] + "\n");
  const AllowList list(folder.path("allow"));
  EXPECT_THAT(list.visitor(key_from_hex(open["reader"]).value_or(Key{})), testing::FieldsAre(Role::kRead, "desk"));
  EXPECT_EQ(list.visitor(key_from_hex(open["operator"]).value_or(Key{})).role, Role::kControl);
}

TEST_F(Keys, ThePublicHalfCanBeHadFromTheSecret) {
  EXPECT_EQ(run({"keygen", "--public", folder.path("server.key")}).out, open["server"] + "\n");
  expect_refusal({"keygen", "--public", folder.path("server.pub")}, 2, "is not a secret key");
  expect_refusal({"keygen", "--public", folder.path("server.key"), "--output", folder.path("new")}, 2, "either");
}

TEST_F(Keys, AMissingOrWrongKeyIsRefusedByName) {
  const Process server = node();
  const Words status{"status", "--from", server.address()};
  expect_refusal(status, 1, "give --key and --server-key");
  expect_refusal(status + as("stranger"), 1, "not in its --allow list");
  expect_refusal(status + Words{"--key", folder.path("reader.key"), "--server-key", open["stranger"]}, 1,
                 "--server-key must be its public key");
  expect_refusal(status + Words{"--key", folder.path("reader.pub")}, 2, "is not a secret key");
  EXPECT_TRUE(eventually([&] { return run(status + as("reader")).code == 0; }));
  EXPECT_EQ(server.logged(open["stranger"]), " is refused");
  EXPECT_EQ(server.logged(open["reader"]), " (desk four) connects to read");
}

TEST_F(Keys, TheLinkAdmitsOnlyAllowedKeysAndARevokedOneIsCutOff) {
  const Process server = node();
  const Words subscribe{"aggregator", "--from", server.address(), "--listen", ":0", "--insecure"};
  const Process keyless(subscribe);
  const Process reader(subscribe + as("reader"));
  ASSERT_TRUE(reaches(reader, "XNAS closed"));
  EXPECT_THAT(keyless.logged("refused: "), HasSubstr("give --key"));
  EXPECT_EQ(states_of(keyless), "");

  allow("read not-a-key\n");
  ASSERT_TRUE(reaches(reader, "XNAS stale"));
  EXPECT_THAT(server.logged("allow:1: "), HasSubstr("admits no one"));
  EXPECT_THAT(reader.logged("refused: "), HasSubstr("--allow list"));
  allow("read " + open["reader"]);
  EXPECT_TRUE(reaches(reader, "XNAS closed"));
}

TEST_F(Keys, ARacksKeyIsRotatedUnderItsLinks) {
  const std::string fresh = run({"keygen", "--output", folder.path("new")}).out.substr(0, 64);
  join_files("rack.key", {"server.key"});
  const Words rack{"--key", folder.path("rack.key"), "--listen", ":0"};
  const Process server(Words{"node", "--venue", "XNAS", "--backend", "cpu", "--allow", folder.path("allow")} + day() +
                       rack);
  const Process aggregator(Words{"aggregator", "--from", server.address()} + rack);
  const auto status = [&](const Process& service, const std::string& key, const Words& more = {}) {
    return run(Words{"status", "--from", service.address(), "--key", folder.path(key)} + more);
  };
  ASSERT_TRUE(exports(aggregator, "depthwall_venue_state{state=\"closed\",venue=\"XNAS\"} 1"));

  join_files("both.pub", {"server.pub", "new.pub"});
  join_files("unturned.key", {"server.key", "new.key"});
  join_files("rack.key", {"new.key", "server.key"});
  EXPECT_EQ(server.logged("now serving with key "), fresh);
  EXPECT_EQ(aggregator.logged("now serving with key "), fresh);
  EXPECT_EQ(status(aggregator, "unturned.key").code, 0);
  EXPECT_EQ(status(server, "reader.key", {"--server-key", folder.path("both.pub")}).code, 0);
  EXPECT_THAT(status(server, "server.key").err, HasSubstr("must be its public key"));
  EXPECT_THAT(status(server, "stranger.key", {"--server-key", folder.path("both.pub")}).err, HasSubstr("--allow list"));

  join_files("rack.key", {"new.key"});
  EXPECT_TRUE(eventually([&] { return status(server, "server.key", {"--server-key", fresh}).code == 1; }));
  join_files("rack.key", {"new.key", "server.key", "reader.key"});
  EXPECT_THAT(server.logged("keeping the last key: "), HasSubstr("has 3 keys"));
  EXPECT_THAT(status(server, "new.key").out, HasSubstr("subscribers 1"));
  EXPECT_THAT(server.log(), testing::Not(HasSubstr("is cut off")));
  EXPECT_THAT(aggregator.log(), testing::Not(HasSubstr("trying again")));
}

TEST_F(Keys, ASubscriberJoinsAServerThatCameBackWithItsNextKey) {
  const ReservedPort port;
  const Process aggregator(Words{"aggregator", "--from", port.address.text(), "--listen", ":0", "--insecure"} +
                           as("reader"));
  std::ignore = aggregator.address();
  join_files("server.pub", {"server.pub", "stranger.pub"});
  join_files("server.key", {"stranger.key"});
  const Process server(Words{"node", "--venue", "XNAS", "--listen", port.address.text()} + day() + guarded());
  EXPECT_TRUE(reaches(aggregator, "XNAS closed"));
}

TEST_F(Keys, AClientsStreamOutlastsARotationAndComesBackWithTheNewKey) {
  const ReservedPort port;
  const Words command = Words{"node", "--venue", "XNAS", "--listen", port.address.text()} + day() + guarded();
  Process server(command);
  client::RecordStream stream({{server.address()}, folder.path("reader.key"), {folder.path("server.pub")}}, {});
  std::string failures;
  const auto hears_node = [&] {
    const std::optional<client::Batch> batch = stream.next(std::chrono::seconds(1));
    if (batch) failures += batch->stale;
    return batch && batch->state == "closed";
  };
  ASSERT_TRUE(eventually(hears_node));
  join_files("server.pub", {"server.pub", "stranger.pub"});
  join_files("server.key", {"stranger.key"});
  EXPECT_EQ(server.logged("now serving with key "), open["stranger"]);
  for (int heartbeats = 0; heartbeats < 5; ++heartbeats) ASSERT_TRUE(eventually(hears_node));
  EXPECT_THAT(failures, testing::Not(HasSubstr("hung up")));

  server.stop();
  ASSERT_TRUE(eventually([&] { return !hears_node() && !failures.empty(); }));
  const Process again(command);
  EXPECT_TRUE(eventually(hears_node));
  EXPECT_THAT(again.logged(open["reader"]), HasSubstr("connects to read"));
}

TEST_F(Keys, AReadOnlyKeyCannotSteerAWall) {
  const Process wall(
      Words{"wall", "--headless", "--size", "640x360", "--fps", "5", "--seconds", "600", "--listen", ":0"} + day() +
      guarded());
  const Words ctl{"ctl", "--to", wall.logged("takes ctl on ")};
  ASSERT_TRUE(eventually([&] { return run(ctl + as("reader")).out == "ABC\n"; }));
  expect_refusal(ctl + as("reader") + Words{"--layout", "grid"}, 1, "may only read");
  expect_refusal(ctl, 1, "give --key");
  EXPECT_EQ(run(ctl + as("operator") + Words{"--layout", "grid"}).code, 0);
}

TEST_F(Keys, PanelsThatShareAKeyFindEachOther) {
  const std::array<ReservedPort, 2> ports;
  const auto panel = [&](int place) {
    return Process(Words{"wall", "--headless", "--size", "960x540", "--panels", "2x1", "--place",
                         std::to_string(place + 1) + ",1", "--fps", "5", "--seconds", "600", "--listen",
                         ports[place].address.text(), "--peer", ports[0].address.text(), "--peer",
                         ports[1].address.text()} +
                   day() + guarded());
  };
  const Process lead = panel(0);
  ASSERT_TRUE(exports(lead, "\ndepthwall_panel_leads 1"));
  const Process follower = panel(1);
  EXPECT_TRUE(exports(lead, "depthwall_panel_followers{link=\"ucx\"} 1"));
}

// The address is one for documentation, which no host has: it is refused before anything binds.
TEST_F(Keys, ListeningBeyondLoopbackNeedsKeysOrInsecure) {
  for (const Words& service : {Words{"node", "--venue", "X"} + day(), Words{"aggregator", "--from", "127.0.0.1:1"},
                               Words{"wall", "--headless"} + day()}) {
    expect_refusal(service + Words{"--listen", "192.0.2.1:7000"}, 2, "or --insecure");
  }
  allow("write " + open["reader"]);
  expect_refusal(Words{"node", "--venue", "X", "--listen", ":0"} + day() + guarded(), 2,
                 "allow:1: write `read KEY NAME`");
}

}  // namespace
}  // namespace depthwall::test
