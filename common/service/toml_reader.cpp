#include "common/service/toml_reader.hpp"

#include <optional>

namespace depthwall {
namespace {

constexpr int kKeyDotsMax = 64;

bool holds_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

// toml++ bounds the nesting of values but not that of a.b.c, and its stack overflows. A key has no line end, and a
// comma only in a quoted part; so the dots between those bound its depth, without the text being parsed.
std::optional<int> line_of_deep_key(std::string_view text) {
  int line = 1;
  int dots = 0;
  bool has_quoted_part = false;
  bool may_be_quoted = false;
  bool is_comment = false;
  char last = '\n';
  for (const char letter : text) {
    if (letter == '\n') {
      ++line;
      has_quoted_part = may_be_quoted = false;
    }
    may_be_quoted |= letter == '"' || letter == '\'';
    is_comment = !may_be_quoted && letter != '\n' && (is_comment || letter == '#');
    if (is_comment) continue;
    if (letter == '\n' || (letter == ',' && !has_quoted_part)) dots = 0;
    if (letter == '.' && last != '.') {
      has_quoted_part |= last == '"' || last == '\'';
      if (++dots > kKeyDotsMax) return line;
    }
    if (letter != ' ' && letter != '\t') last = letter;
  }
  return std::nullopt;
}

std::string_view line_numbered(std::string_view text, std::size_t number) {
  for (; number > 1 && !text.empty(); --number) text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  return text.substr(0, text.find('\n'));
}

// The parser says what it expected. This is for what editors and habit put there instead.
std::string_view advice_on(std::string_view line, std::string_view complaint) {
  line = line.substr(0, line.find('#'));
  if (holds_any(complaint, {"utf-8"})) return "; save the file as UTF-8";
  if (holds_any(complaint, {"space or tab"}))
    return "; that is a no-break space or another invisible character, so type the line again";
  if (holds_any(complaint, {"redefine", "nested"})) return "";
  if (holds_any(line, {"\u201C", "\u201D", "\u2018", "\u2019"}))
    return R"(; change the curly quotes to "straight" ones)";
  if (holds_any(line, {"\\"})) return R"(; a backslash in "double quotes" starts an escape, so write a path with /)";
  if (holds_any(line, {"="}) && !holds_any(line, {"\"", "'"}))
    return R"(; write text in "quotes", a number as 1234.5, a list in [brackets], and true or false in lower case)";
  return "";
}

}  // namespace

toml::table TomlReader::parse(std::string_view text) const {
  if (const std::optional<int> line = line_of_deep_key(text)) {
    throw UsageError("{}:{}: over {} dots with no comma or line end between them; no key nests so deep", path_, *line,
                     kKeyDotsMax);
  }
  try {
    return toml::parse(text, path_);
  } catch (const toml::parse_error& error) {
    const std::size_t line = error.source().begin.line;
    throw UsageError("{}:{}: {}{}", path_, line, printable(error.description()),
                     advice_on(line_numbered(text, line), error.description()));
  }
}

}  // namespace depthwall
