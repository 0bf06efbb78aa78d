// What a user must be told of a capture that has been read to its end.
#pragma once

#include "node/ingest.hpp"

namespace depthwall::cli {

// Logs what was passed over, and returns why the books are suspect. Throws if the file held nothing that could be read.
std::vector<std::string> review_capture(const Ingest& ingest, const std::vector<FullBook>& books,
                                        const std::string& file);

// Adds a line that names them all, if there are any.
void report_incomplete_books(const std::vector<std::string>& symbols, std::vector<std::string>& suspicions);
void report_incomplete_books(const std::vector<FullBook>& books, std::vector<std::string>& suspicions);

[[noreturn]] void refuse_unknown_symbol(const std::string& symbol, std::size_t known);

}  // namespace depthwall::cli
