#include "common/service/text_file.hpp"

#include <iconv.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <optional>

#include "common/base/error.hpp"

namespace depthwall {
namespace {

constexpr std::size_t kTextBytesMax = std::size_t{1} << 20;

std::optional<std::string> from_utf16(std::string& text) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return {};
  std::string converted(2 * text.size(), '\0');
  char* from = text.data();
  char* into = converted.data();
  std::size_t left = text.size();
  std::size_t room = converted.size();
  iconv(converter, &from, &left, &into, &room);
  iconv_close(converter);
  if (left != 0) return {};
  converted.resize(converted.size() - room);
  return converted;
}

}  // namespace

std::string read_text_file(const std::string& path, std::string_view setting) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw UsageError("{}: cannot open {}: {}", setting, path, errno_text());
  if (std::filesystem::is_directory(path)) throw UsageError("{}: {} is a directory; name a file", setting, path);
  std::string text;
  for (std::array<char, 4096> block{}; file && text.size() <= kTextBytesMax;)
    text.append(block.data(), file.read(block.data(), block.size()).gcount());
  if (file.bad()) throw UsageError("{}: cannot read {}: {}", setting, path, errno_text());
  if (text.size() > kTextBytesMax) throw UsageError("{}: {} is over the limit of 1 MiB", setting, path);

  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    text = from_utf16(text).value_or(std::string(1, '\0'));
  if (text.find('\0') != std::string::npos) {
    throw UsageError("{}: {} is not plain text; save it as UTF-8 text", setting, path);
  }
  for (std::size_t at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
  return text;
}

}  // namespace depthwall
