#include "wall/web/token_list.hpp"

#include <openssl/crypto.h>

#include <sstream>

#include "common/base/error.hpp"

namespace depthwall {

TokenList::Entries TokenList::parse(std::string_view text, const std::string& path) {
  Entries entries;
  std::istringstream lines{std::string(text)};
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    std::string word;
    if (!(std::istringstream(line.substr(0, line.find('#'))) >> word)) continue;
    if (const std::optional<Key> token = key_from_hex(word)) {
      entries.tokens.push_back(*token);
    } else {
      entries.mistakes.push_back(
          fmt::format("{}:{}: write `TOKEN NAME`, with 64 hex digits from `openssl rand -hex 32`", path, number));
    }
  }
  return entries;
}

TokenList::TokenList(const std::string& path) : file_(path, "--web-tokens", parse) {
  if (!file_.value().mistakes.empty()) throw UsageError("{}", file_.value().mistakes.front());
}

bool TokenList::admits(std::string_view token) const {
  const std::optional<Key> given = key_from_hex(token);
  if (!given) return false;
  bool is_listed = false;
  for (const Key& listed : file_.value().tokens)
    is_listed |= CRYPTO_memcmp(listed.data(), given->data(), listed.size()) == 0;
  return is_listed;
}

bool TokenList::reload(Nanos now) {
  const bool was_readable = file_.problem().empty();
  const bool has_changed = file_.reload(now);
  if (was_readable && !file_.problem().empty())
    log_warning("until --web-tokens can be read, tokens taken off it still work");
  if (!has_changed) return false;
  for (const std::string& mistake : file_.value().mistakes) log_warning("{}; that line admits no one", mistake);
  return true;
}

}  // namespace depthwall
