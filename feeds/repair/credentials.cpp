#include "feeds/repair/credentials.hpp"

#include <algorithm>
#include <sstream>
#include <vector>

#include "common/base/error.hpp"
#include "common/service/text_file.hpp"
#include "feeds/traits.hpp"

namespace depthwall {
namespace {

std::string trimmed(const std::string& text) {
  const std::size_t first = text.find_first_not_of(" \t");
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

std::string unquoted(const std::string& text) {
  const bool is_quoted = text.size() >= 2 && (text[0] == '"' || text[0] == '\'') && text.back() == text[0];
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

struct Setting {
  int line;
  std::string key;
  std::string value;
};

// Not with the TOML parser, whose errors quote the text.
std::vector<Setting> settings_in(const std::string& path) {
  std::string text = read_text_file(path, "--credentials");
  std::erase(text, '\r');
  std::istringstream lines(text);
  std::vector<Setting> settings;
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    line = trimmed(line);
    if (line.empty() || line[0] == '#') continue;
    const std::size_t equals = line.find('=');
    std::string key = equals == std::string::npos ? "" : trimmed(line.substr(0, equals));
    std::ranges::transform(key, key.begin(), [](unsigned char letter) { return std::tolower(letter); });
    settings.push_back({number, key, unquoted(trimmed(line.substr(equals + 1)))});
  }
  return settings;
}

std::string read_token_file(const std::string& path) {
  const std::vector<Setting> settings = settings_in(path);
  if (settings.size() != 1 || settings[0].key != "token" || settings[0].value.empty())
    throw UsageError("{}: for IEX, write just one line, `token = SECRET`", path);
  return settings[0].value;
}

Credentials read_file(const std::string& path, bool has_session) {
  Credentials credentials;
  for (const auto& [number, key, given] : settings_in(path)) {
    std::string& other = key == "session" ? credentials.session : credentials.password;
    std::string& value = key == "user" ? credentials.user : other;
    if ((key != "user" && key != "password" && (key != "session" || !has_session)) || !value.empty()) {
      throw UsageError("{}:{}: write one line `user = NAME`{} and one `password = SECRET`", path, number,
                       has_session ? ", one `session = SUB_ID`" : "");
    }
    value = given;
  }
  if (credentials.user.empty() || credentials.password.empty()) {
    throw UsageError("{} lacks a line `user = NAME` or `password = SECRET`", path);
  }
  if (has_session && credentials.session.empty()) throw UsageError("{} lacks a line `session = SUB_ID`", path);
  return credentials;
}

std::string from_environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

void check(const std::string& value, std::size_t letters_max, std::string_view what, const std::string& path) {
  if (fits_login(value, letters_max)) return;
  throw UsageError("the {} in {} is not valid; the login allows up to {} ASCII characters, with no spaces", what,
                   path.empty() ? "the environment" : path, letters_max);
}

}  // namespace

bool fits_login(const std::string& value, std::size_t letters_max) {
  return value.size() <= letters_max &&
         std::ranges::all_of(value, [](char letter) { return letter > ' ' && letter <= '~'; });
}

Credentials read_credentials(const std::string& path, Feed feed) {
  if (traits_of(feed).snapshots == SnapshotService::kGapFill) {
    const std::string token = path.empty() ? from_environment("DEPTHWALL_SNAPSHOT_TOKEN") : read_token_file(path);
    check(token, Credentials::kTokenLetters, "token", path);
    return {.token = token};
  }
  constexpr std::size_t kCboeLetters = 4;
  const bool is_cboe = feed == Feed::kPitch;
  Credentials credentials = path.empty() ? Credentials{from_environment("DEPTHWALL_SNAPSHOT_USER"),
                                                       from_environment("DEPTHWALL_SNAPSHOT_PASSWORD"),
                                                       is_cboe ? from_environment("DEPTHWALL_SNAPSHOT_SESSION") : ""}
                                         : read_file(path, is_cboe);
  check(credentials.user, is_cboe ? kCboeLetters : Credentials::kUserLetters, "user", path);
  check(credentials.session, kCboeLetters, "session", path);
  check(credentials.password, Credentials::kPasswordLetters, "password", path);
  return credentials;
}

}  // namespace depthwall
