#include "wall/delimited_text.hpp"

#include <algorithm>

#include "common/core/error.hpp"

namespace depthwall {
namespace {

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

std::string tidied(std::string cell) {
  for (std::size_t at = 0; (at = cell.find(kNoBreakSpace, at)) != std::string::npos;) cell.erase(at, 1)[at] = ' ';
  cell.erase(0, cell.find_first_not_of(" \t"));
  cell.erase(cell.find_last_not_of(" \t") + 1);
  return cell;
}

class Splitter {
 public:
  Splitter(std::string_view text, std::string_view delimiters, const std::string& path)
      : rest_(text), delimiters_(delimiters), path_(path) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  TextRow next_row() {
    TextRow row{line_, {}};
    skip_comment();
    while (true) {
      row.cells.push_back(tidied(next_cell()));
      if (at_end() || take() == '\n') return row;
    }
  }

 private:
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
    throw UsageError("{}:{}: a quote is never closed", path_, opened_on);
  }

  std::string_view rest_;
  std::string_view delimiters_;
  const std::string& path_;
  std::size_t line_ = 1;
};

}  // namespace

std::vector<TextRow> split_rows(std::string_view text, std::string_view delimiters, const std::string& path) {
  std::vector<TextRow> rows;
  for (Splitter splitter(text, delimiters, path); !splitter.at_end();) {
    TextRow row = splitter.next_row();
    if (!std::ranges::all_of(row.cells, &std::string::empty)) rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace depthwall
