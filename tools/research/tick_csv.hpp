// Writes ticks as CSV in feed order, on every core. A path that ends in .zst is compressed.
#pragma once

#include <optional>

#include "common/service/output_file.hpp"
#include "kernels/bulk/column.hpp"
#include "kernels/ticks/tick.hpp"

namespace depthwall::research {

class TickCsv {
 public:
  // Nothing is written before the first tick, or close().
  TickCsv(Backend backend, u32 depth, std::string path);

  void write(const ticks::TickBatch& batch);
  void close();

 private:
  struct Slice {
    std::string text;
    std::string packed;
    std::string_view ready;
  };

  OutputFile& file();
  void finish_slice(Slice& slice, std::size_t letters) const;

  Backend backend_;
  u32 depth_;
  std::string path_;
  std::optional<OutputFile> file_;
  bulk::Column<ticks::TickHead> heads_;
  bulk::Column<ticks::Rung> rungs_;
  std::vector<u32> order_;
  std::vector<std::string> fields_ = std::vector<std::string>(kSymbolsMax);
  std::vector<Slice> slices_;
};

}  // namespace depthwall::research
