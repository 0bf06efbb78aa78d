// The flags of `export`.
#pragma once

#include "node/rows/settings.hpp"
#include "tools/cli/tick_input.hpp"
#include "tools/research/table/table.hpp"

namespace depthwall::cli {

struct ExportFlags {
  std::vector<std::string> paths;
  std::vector<std::string> venues;
  std::string schema;
  std::string watchlist;
  std::string start;
  std::string end;
  std::optional<u32> depth;
  bool is_consolidated = false;
  std::string interval;
  std::string prices = "dollars";
  std::string timestamps = "utc";
  std::string output = "-";
  std::string format;
  TickInput input;

  void add_to(Flags& flags);
  [[nodiscard]] exports::Settings settings() const;
  [[nodiscard]] table::WriterConfig writer() const;
};

}  // namespace depthwall::cli
