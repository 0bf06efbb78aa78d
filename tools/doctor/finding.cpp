#include "tools/doctor/finding.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "common/market/market_text.hpp"

namespace depthwall::doctor {
namespace {

std::string_view name_of(Verdict verdict) {
  constexpr std::array kNames{"ok", "skipped", "warning", "failed"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

}  // namespace

std::string as_table(std::span<const Finding> findings) {
  constexpr const char* kRow = "{:<15} {:<8} {}\n";
  std::string table;
  for (const Finding& finding : findings) {
    table += fmt::format(kRow, finding.check, name_of(finding.verdict), printable(finding.found));
    if (!finding.fix.empty()) table += fmt::format(kRow, "", "  fix:", printable(finding.fix));
  }
  return table;
}

std::string as_json(std::span<const Finding> findings) {
  nlohmann::ordered_json list = nlohmann::ordered_json::array();
  for (const Finding& finding : findings) {
    list.push_back({{"check", finding.check},
                    {"verdict", name_of(finding.verdict)},
                    {"found", printable(finding.found)},
                    {"fix", printable(finding.fix)}});
  }
  return list.dump(2) + '\n';
}

}  // namespace depthwall::doctor
