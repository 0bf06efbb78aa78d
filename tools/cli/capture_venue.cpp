#include "tools/cli/capture_venue.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <regex>

#include "common/market/market_text.hpp"
#include "feeds/traits.hpp"

namespace depthwall::cli {
namespace {

// The guess may be empty.
std::string venue_of(const PacketSource& source, std::string_view guess) {
  if (std::string said = source.venue(); !said.empty()) return said;
  if (const std::string_view only = traits_of(source.feed()).only_venue; !only.empty()) return std::string(only);
  return guess.empty() ? in_capitals(name_of(source.feed())) : std::string(guess);
}

std::string market_in_name(const std::string& path) {
  // A market comes before its owner, whose name its files often have too.
  const std::vector<std::pair<std::string, std::string>> markets{
      {"XBOS", "BX"},    {"XPSX", "PSX"}, {"XNAS", "NASDAQ"}, {"BATY", "BYX"},           {"EDGA", "EDGA"},
      {"EDGX", "EDGX"},  {"BATS", "BZX"}, {"ARCX", "ARCA"},   {"XASE", "AMEX|AMERICAN"}, {"XCIS", "NATIONAL"},
      {"XCHI", "TEXAS"}, {"XNYS", "NYSE"}};
  const std::string name = in_capitals(std::filesystem::path(path).filename().string());
  for (const auto& [code, words] : markets) {
    if (std::regex_search(name, std::regex(fmt::format("(^|[^A-Z])({}|{})($|[^A-Z])", code, words)))) return code;
  }
  return {};
}

}  // namespace

std::string venue_of_capture(const std::string& path, const PacketSource& source) {
  return venue_of(source, market_in_name(path));
}

std::string name_replayed_venue(const std::string& path, const PacketSource& source, std::set<std::string>& taken) {
  const std::string market = market_in_name(path);
  const std::string usual = venue_of(source, market.empty() ? traits_of(source.feed()).usual_venue : market);
  std::string name = usual;
  for (int number = 2; !taken.insert(name).second; ++number) name = fmt::format("{}-{}", usual, number);
  return name;
}

}  // namespace depthwall::cli
