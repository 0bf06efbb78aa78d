#include "feeds/repair/credentials.hpp"

#include <gmock/gmock.h>

#include "common/base/error.hpp"
#include "tests/support/files.hpp"

namespace depthwall::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

TEST(Credentials, AreReadHoweverTheFileWasSaved) {
  const TempFolder folder;
  for (const std::string text :
       {"user = desk1\npassword = a=#b\n", "\xEF\xBB\xBF# login\r\n\r\nUser=desk1\r\nPassword = \"a=#b\"",
        "password\t= 'a=#b' \ruser = desk1\r"}) {
    const Credentials read = read_credentials(folder.write("login", text));
    EXPECT_EQ(read.user + " " + read.password, "desk1 a=#b");
  }
}

TEST(Credentials, ComeFromTheEnvironmentWithoutAFile) {
  setenv("DEPTHWALL_SNAPSHOT_USER", "desk1", 1);
  setenv("DEPTHWALL_SNAPSHOT_PASSWORD", "s3cret", 1);
  const Credentials read = read_credentials("");
  unsetenv("DEPTHWALL_SNAPSHOT_USER");
  unsetenv("DEPTHWALL_SNAPSHOT_PASSWORD");
  EXPECT_EQ(read.user + " " + read.password, "desk1 s3cret");
}

TEST(Credentials, AMistakeIsNamedAndNeverQuoted) {
  const TempFolder folder;
  for (const auto& [text, cause] : {std::pair{"user = desk1\ns3cret\n", "login:2"},
                                    {"user = desk1\ns3cret = x\n", "login:2"},
                                    {"password = s3cret\n", "lacks a line"},
                                    {"user = desk1\npassword = s3cret-too-long\n", "up to 10"}}) {
    const std::string path = folder.write("login", std::string(text));
    EXPECT_THAT([&] { read_credentials(path); },
                ThrowsMessage<UsageError>(AllOf(HasSubstr(cause), Not(HasSubstr("s3cret")))));
  }
}

}  // namespace
}  // namespace depthwall::test
