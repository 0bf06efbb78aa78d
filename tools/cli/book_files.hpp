// The books in one capture, or the sum of several venues' captures of one trading date.
#pragma once

#include "node/index/index_store.hpp"
#include "tools/cli/book_format.hpp"
#include "tools/cli/capture_list.hpp"
#include "tools/cli/flags/shared_flags.hpp"

namespace depthwall::cli {

struct BookFileSettings {
  std::vector<std::string> files;
  std::vector<std::string> venues;
  std::vector<std::string> symbols;
  std::string at;
  std::string feed;
  CaptureFlags capture;
  MarketFlag market;
  BackendFlags backend;
  EngineConfig engine{.depth = 0, .batch_messages = 1U << 20};

  // As `book` reads it, and so as its index must be made.
  [[nodiscard]] archive::IndexedCapture indexed(const ListedCapture& listed) const;
};

struct FoundBooks {
  PrintedBooks books;
  std::vector<std::string> suspicions;
  std::string when;  // The table's last lines.
};

FoundBooks read_book_files(BookFileSettings& settings);

}  // namespace depthwall::cli
