#include "wall/delimited_text.hpp"

#include <algorithm>

#include "common/core/error.hpp"
#include "common/core/text.hpp"

namespace depthwall {
namespace {

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

std::string tidied(std::string_view raw) {
  std::string cell;
  while (!raw.empty()) {
    const bool is_space = raw.starts_with(kNoBreakSpace);
    cell += is_space ? ' ' : raw.front();
    raw.remove_prefix(is_space ? kNoBreakSpace.size() : 1);
  }
  cell.erase(0, cell.find_first_not_of(" \t"));
  cell.erase(cell.find_last_not_of(" \t") + 1);
  return cell;
}

// Excel's way of naming the delimiter, on a line of its own.
bool is_delimiter_hint(const TextRow& row) {
  constexpr std::string_view kHint = "SEP=";
  if (in_capitals(row.cell(0).substr(0, kHint.size())) != kHint) return false;
  std::string line;
  for (const std::string& cell : row.cells) line += cell;
  return line.find_first_not_of(kDelimiters, kHint.size()) == std::string::npos;
}

class Splitter {
 public:
  Splitter(std::string_view text, std::string_view delimiters) : rest_(text), delimiters_(delimiters) {}

  std::vector<TextRow> rows() {
    std::vector<TextRow> rows;
    while (!at_end()) {
      TextRow row = next_row();
      if (row.width() > 0 && !is_delimiter_hint(row)) rows.push_back(std::move(row));
    }
    return rows;
  }

  // After rows().
  void require_closed_quotes(const std::string& path) const {
    if (unclosed_on_ != 0) throw UsageError("{}:{}: a quote is never closed", path, unclosed_on_);
  }

 private:
  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  TextRow next_row() {
    TextRow row{line_, {}};
    skip_comment();
    while (true) {
      row.cells.push_back(tidied(next_cell()));
      if (at_end() || take() == '\n') return row;
    }
  }

  // Any of the three line endings comes back as '\n'.
  char take() {
    const char letter = rest_.front();
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
    if (letter != '\r' && letter != '\n') return letter;
    ++line_;
    return '\n';
  }

  [[nodiscard]] bool at_line_end() const { return at_end() || rest_.front() == '\r' || rest_.front() == '\n'; }

  [[nodiscard]] bool is_delimiter(char letter) const { return delimiters_.find(letter) != std::string_view::npos; }

  void skip_comment() {
    while (rest_.starts_with(' ')) take();
    if (!rest_.starts_with('#') || rest_.starts_with("###") || (rest_.size() > 1 && is_delimiter(rest_[1]))) return;
    while (!at_line_end()) take();
  }

  std::string next_cell() {
    while (rest_.starts_with(' ')) take();
    std::string cell = rest_.starts_with('"') ? quoted() : "";
    while (!at_line_end() && !is_delimiter(rest_.front())) cell += take();
    return cell;
  }

  std::string quoted() {
    const std::size_t opened_on = line_;
    std::string cell;
    for (take(); !at_end();) {
      const char letter = take();
      if (letter == '"' && !rest_.starts_with('"')) return cell;
      cell += letter == '"' ? take() : letter;
    }
    unclosed_on_ = opened_on;
    return cell;
  }

  std::string_view rest_;
  std::string_view delimiters_;
  std::size_t line_ = 1;
  std::size_t unclosed_on_ = 0;
};

}  // namespace

std::string_view TextRow::cell(std::size_t column) const {
  return column < cells.size() ? std::string_view(cells[column]) : std::string_view();
}

std::size_t TextRow::width() const {
  std::size_t width = cells.size();
  while (width > 0 && cells[width - 1].empty()) --width;
  return width;
}

std::vector<TextRow> split_rows(std::string_view text, std::string_view delimiters, const std::string& path) {
  Splitter splitter(text, delimiters);
  std::vector<TextRow> rows = splitter.rows();
  splitter.require_closed_quotes(path);
  return rows;
}

std::optional<TextTable> find_table(std::string_view text, bool (*is_heading)(const TextRow&),
                                    const std::string& path) {
  for (const char& delimiter : kDelimiters) {
    Splitter splitter(text, {&delimiter, 1});
    std::vector<TextRow> rows = splitter.rows();
    const auto heading = std::ranges::find_if(rows, is_heading);
    if (heading == rows.end()) continue;
    splitter.require_closed_quotes(path);
    const auto title_rows = static_cast<std::size_t>(heading - rows.begin());
    return TextTable{delimiter, std::move(rows), title_rows};
  }
  return {};
}

}  // namespace depthwall
