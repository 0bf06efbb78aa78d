#include "node/capture/file_date.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>

#include "common/base/time_text.hpp"

namespace depthwall {
namespace {

// Y, M and D are digits of the date, and h of a time. A dash may also be a dot or an underscore.
constexpr std::array<std::string_view, 5> kForms{"YYYY-MM-DD", "YYYYMMDD", "YYYYMMDDhhhhhh", "MMDDYYYY", "SMMDDYY"};

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

std::optional<Date> date_at_start(std::string_view text, std::string_view form) {
  if (text.size() < form.size() || (text.size() > form.size() && is_digit(text[form.size()]))) return {};
  const auto fits = [](char field, char letter) {
    if (field == '-') return letter == '-' || letter == '.' || letter == '_';
    return field == 'S' ? letter == 'S' || letter == 's' : is_digit(letter);
  };
  if (!std::ranges::equal(form, text.substr(0, form.size()), fits)) return {};
  const auto number = [&](char field) {
    return std::stoi(std::string(text.substr(form.find(field), std::ranges::count(form, field))));
  };
  return date_of(number('Y') + (form[0] == 'S' ? 2000 : 0), number('M'), number('D'));
}

}  // namespace

Date date_in_name(const std::string& path) {
  const std::string name = std::filesystem::path(path).filename().string();
  for (std::size_t at = 0; at < name.size(); ++at) {
    const char before = at == 0 ? ' ' : name[at - 1];
    if (is_digit(name[at]) ? is_digit(before) : std::isalnum(static_cast<unsigned char>(before)) != 0) continue;
    for (const std::string_view form : kForms) {
      if (const std::optional<Date> date = date_at_start(std::string_view(name).substr(at), form)) return *date;
    }
  }
  return kNoDate;
}

}  // namespace depthwall
