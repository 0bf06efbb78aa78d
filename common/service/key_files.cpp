#include "common/service/key_files.hpp"

#include <algorithm>
#include <sstream>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace depthwall {
namespace {

struct KeyLine {
  int number;
  std::string kind;
  std::optional<Key> key;
  std::string name;
};

std::vector<KeyLine> key_lines(std::string text) {
  constexpr std::string_view kNoBreakSpace = "\u00A0";  // Mail and chat programs put these in.
  for (std::size_t at = text.find(kNoBreakSpace); at != std::string::npos; at = text.find(kNoBreakSpace, at)) {
    text.replace(at, kNoBreakSpace.size(), kNoBreakSpace.size(), ' ');
  }
  std::vector<KeyLine> found;
  std::istringstream lines(text);
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    std::istringstream words(line.substr(0, line.find('#')));
    std::string kind;
    std::string hex;
    if (!(words >> kind)) continue;
    words >> hex;
    std::string name;
    for (std::string word; words >> word;) name += (name.empty() ? "" : " ") + printable(word);
    found.push_back({number, in_capitals(kind), key_from_hex(hex), name});
  }
  return found;
}

std::vector<Key> parse_keys(std::string_view text, const std::string& path, std::string_view setting,
                            const std::string& kind, std::string_view ending) {
  constexpr std::size_t kKeysMax = 2;  // Each more would cost a client a failed handshake.
  const std::vector<KeyLine> lines = key_lines(std::string(text));
  std::vector<Key> keys;
  for (const KeyLine& line : lines) {
    if (line.key && line.kind == in_capitals(kind)) keys.push_back(*line.key);
  }
  if (keys.empty() || keys.size() != lines.size())
    throw UsageError("{} {} is not a {} key; give the {} file from `depthwall keygen`", setting, path, kind, ending);
  if (keys.size() > kKeysMax)
    throw UsageError("{} {} has {} keys; keep only the old and the new", setting, path, keys.size());
  return keys;
}

}  // namespace

std::vector<Key> parse_secret_keys(std::string_view text, const std::string& path, std::string_view setting) {
  return parse_keys(text, path, setting, "secret", ".key");
}

std::vector<Key> parse_public_keys(std::string_view text, const std::string& path, std::string_view setting) {
  return parse_keys(text, path, setting, "public", ".pub");
}

void require_key_file(const std::string& path, std::string_view setting) {
  if (key_from_hex(path)) throw UsageError("{} takes a file's name, since others can see a command's words", setting);
}

AllowList::Entries AllowList::parse(std::string_view text, const std::string& path) {
  Entries entries;
  for (const KeyLine& line : key_lines(std::string(text))) {
    if (!line.key || (line.kind != "READ" && line.kind != "CONTROL")) {
      entries.mistakes.push_back(fmt::format(
          "{}:{}: write `read KEY NAME` or `control KEY NAME`, with a public key's 64 hex digits", path, line.number));
      continue;
    }
    Visitor& visitor = entries.visitors[*line.key];
    visitor = {std::max(visitor.role, line.kind == "READ" ? Role::kRead : Role::kControl), line.name};
  }
  return entries;
}

AllowList::AllowList(const std::string& path) {
  if (path.empty()) return;
  auto file = std::make_shared<FollowedFile<Entries>>(path, "--allow", parse);
  if (!file->value().mistakes.empty()) throw UsageError("{}", file->value().mistakes.front());
  visitors_ = file->value().visitors;
  follower_ = std::jthread([this, file](const std::stop_token& stop) { follow(*file, stop); });
}

void AllowList::follow(FollowedFile<Entries>& file, const std::stop_token& stop) {
  for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
    const bool was_readable = file.problem().empty();
    const bool has_changed = file.reload(steady_now());
    if (was_readable && !file.problem().empty()) log_warning("until --allow can be read, keys taken off it still work");
    if (!has_changed) continue;
    for (const std::string& mistake : file.value().mistakes) log_warning("{}; that line admits no one", mistake);
    std::map<Key, Visitor> fresh = file.value().visitors;
    const std::scoped_lock lock(mutex_);
    visitors_.swap(fresh);
  }
}

Visitor AllowList::visitor(const Key& key) const {
  const std::scoped_lock lock(mutex_);
  const auto found = visitors_.find(key);
  return found == visitors_.end() ? Visitor{} : found->second;
}

}  // namespace depthwall
