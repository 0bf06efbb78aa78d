// Reads a file that a test has built to its end, through open_capture().
#pragma once

#include <fmt/format.h>

#include "node/capture/open_capture.hpp"
#include "node/ingest.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/files.hpp"

namespace depthwall::test {

class ReadsCaptures : public testing::Test {
 protected:
  // Each book's name and the shares that it bids, in order. A `?` comes last if there are suspicions.
  std::string read(const Bytes& file, const CaptureChoice& choice = {}, const std::string& name = "file") {
    Ingest ingest(open_capture(folder.write(name, file), {}, kFlatOut, choice), {}, small_engine());
    while (!ingest.finished()) ingest.step(0);
    suspicions = ingest.suspicions();
    notices = ingest.notices();
    span = ingest.span();
    date = ingest.clock().date();
    std::map<std::string, u64> shares;
    for (const FullBook& book : ingest.engine().books()) {
      for (const Level& level : book.sides[kBid]) shares[book.name] += level.shares;
    }
    std::string text;
    for (const auto& [symbol, sum] : shares) text += fmt::format("{}{}", symbol, sum);
    return suspicions.empty() ? text : text + "?";
  }

  TempFolder folder;
  std::vector<std::string> suspicions;  // These are of the last file.
  std::vector<std::string> notices;
  SessionSpan span;
  Date date = kNoDate;
};

}  // namespace depthwall::test
