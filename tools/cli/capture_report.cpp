#include "tools/cli/capture_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/service/log.hpp"
#include "node/rows/symbol_name.hpp"

namespace depthwall::cli {

std::vector<std::string> review_capture(const Ingest& ingest, const std::vector<FullBook>& books,
                                        const std::string& file) {
  std::vector<std::string> suspicions = ingest.suspicions();
  if (ingest.totals().messages == 0 && suspicions.empty()) throw Failure("{} holds no messages", file);
  if (ingest.is_other_dialect() && !ingest.has_passed_asked_time()) throw Failure("{}: {}", file, suspicions.front());
  if (ingest.asked_time() && !ingest.clock().has_begun() && !ingest.has_passed_asked_time())
    suspicions.emplace_back("no message tells the time, so these are the books at the end of the input");
  for (const std::string& notice : ingest.notices()) log_warning("{}", notice);
  report_incomplete_books(books, suspicions);
  return suspicions;
}

void report_incomplete_books(const std::vector<std::string>& symbols, std::vector<std::string>& suspicions) {
  if (!symbols.empty()) suspicions.push_back(fmt::format("incomplete books: {}", fmt::join(symbols, " ")));
}

void report_incomplete_books(const std::vector<FullBook>& books, std::vector<std::string>& suspicions) {
  std::vector<std::string> incomplete;
  for (const FullBook& book : books) {
    if (book.incomplete || book.mid_event) incomplete.push_back(printable(name_or_locate(book.name, book.feed_number)));
  }
  std::ranges::sort(incomplete);
  report_incomplete_books(incomplete, suspicions);
}

void refuse_unknown_symbol(const std::string& symbol, std::size_t known) {
  throw Failure("unknown symbol '{}' ({} are known)", printable(symbol), known);
}

}  // namespace depthwall::cli
