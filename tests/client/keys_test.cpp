// The client library against a node that admits by key.
#include "tests/client/rig.hpp"

namespace depthwall::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class ClientKeys : public testing::Test {
 protected:
  // The public key.
  [[nodiscard]] std::string keygen(const std::string& name) const {
    return run({"keygen", "--output", folder.path(name)}).out.substr(0, 64);
  }

  [[nodiscard]] client::Servers with(const std::string& key, const std::string& server_key) const {
    return {{node.address()}, key.empty() ? "" : folder.path(key), {server_key}};
  }

  template <class Kind>
  static void expect_failure(const client::Servers& servers, const std::string& words) {
    const auto follow = [&] {
      client::Stream stream(servers, {{"ABC"}});
      read_until(stream, is_snapshot);
    };
    EXPECT_THAT(follow, ThrowsMessage<Kind>(HasSubstr(words)));
    EXPECT_THAT([&] { client::status(servers); }, ThrowsMessage<Kind>(HasSubstr(words)));
  }

  TempFolder folder;
  std::string server = keygen("server");
  std::string reader = keygen("reader");
  std::string allow = folder.write("allow", "read " + reader + " desk\n");
  Process node = start_node(small_day(folder) + Words{"--key", folder.path("server.key"), "--allow", allow});
};

TEST_F(ClientKeys, FilesFromWindowsAreRead) {
  const std::string secret = read_text(folder.path("reader.key")).substr(0, 71);
  std::ignore = folder.write("windows.key", "\xEF\xBB\xBF# The desk's\r\n" + secret + "\r\n");
  EXPECT_EQ(client::status(with("windows.key", folder.path("server.pub"))).role(), "node");
  EXPECT_EQ(client::status(with("server.key", "")).role(), "node");
}

TEST_F(ClientKeys, EachMistakeIsNamed) {
  const std::string stranger = keygen("stranger");
  expect_failure<client::Refused>(with("", ""), "give a key");
  expect_failure<client::Refused>(with("reader.key", stranger), "must be its public key");
  expect_failure<client::Refused>(with("stranger.key", server), "not in its --allow list");
  expect_failure<client::Error>(with("absent.key", server), "cannot open");
  expect_failure<client::Error>(with("reader.pub", server), "is not a secret key");
  expect_failure<client::Error>(with("reader.key", folder.path("server.key")), "is not a public key");
  expect_failure<client::Error>(with("", server), "needs key");
}

TEST_F(ClientKeys, ARevokedKeyEndsTheStream) {
  client::Stream stream(with("reader.key", server), {{"ABC"}});
  read_until(stream, has_quote("closed"));
  std::ignore = folder.write("allow", "# No one.\n");
  EXPECT_THAT([&] { read_until(stream, has_quote("live")); },
              ThrowsMessage<client::Refused>(HasSubstr("no longer allowed")));
}

TEST_F(ClientKeys, OneServersRefusalLeadsToTheNext) {
  const Process open = start_node(small_day(folder));
  client::Stream stream({{node.address(), open.address()}, folder.path("reader.key"), {reader, "none"}}, {{"ABC"}});
  EXPECT_EQ(read_until(stream, is_stale).server, node.address());
  EXPECT_EQ(read_until(stream, is_snapshot).server, open.address());
}

}  // namespace
}  // namespace depthwall::test
