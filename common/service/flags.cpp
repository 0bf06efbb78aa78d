#include "common/service/flags.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <map>
#include <set>
#include <sstream>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/service/log.hpp"
#include "common/service/text_file.hpp"
#include "common/service/toml_reader.hpp"

namespace depthwall {
namespace {

constexpr std::size_t kListEntriesMax = 1000;  // No setting has a use for more, and each takes time to check.

struct ConfigValue {
  std::string flag;
  std::string text;
  std::string place;
};

thread_local std::vector<ConfigValue> config_values;

std::size_t find_word(const std::string& text, const std::string& word) {
  const auto goes_on = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(text[at] & 0xFF) != 0 || text[at] == '-');
  };
  std::size_t at = word.empty() ? std::string::npos : text.find(word);
  while (at != std::string::npos && (goes_on(at - 1) || goes_on(at + word.size()))) at = text.find(word, at + 1);
  return at;
}

void choose_log_format(const std::string& format) {
  if (format != "text" && format != "json")
    throw UsageError("--log-format '{}' is unknown; use text or json", printable(format));
  if (format == "json") log_as_json();
}

template <class Number>
Number parse_number(const std::string& name, const std::string& text, Number least, Number most) {
  Number value{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error == std::errc{} && stop == end && value >= least && value <= most) return value;
  throw UsageError("{} '{}' is not valid; give a {} from {} to {}", name, printable(text),
                   std::is_integral_v<Number> ? "whole number" : "number", least, most);
}

std::string scalar_text(const std::string& key, const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
  if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  if (const auto* date = node.as_date()) return (std::ostringstream() << *date).str();
  throw UsageError("'{}' must be text in quotes, a number, true or false", key);
}

void require_short(const std::string& key, const toml::node& node) {
  const toml::array* list = node.as_array();
  if (list == nullptr || list->size() <= kListEntriesMax) return;
  throw UsageError("'{}' has {} entries; no list takes over {}", printable(key), list->size(), kListEntriesMax);
}

// "data\today" is valid TOML, but has a tab in it.
void require_plain_path(const CLI::Option& option, const std::string& text) {
  const bool takes_file = ("|" + option.get_type_name()).find("|F") != std::string::npos;
  if (!takes_file || std::ranges::none_of(text, [](unsigned char letter) { return letter < ' '; })) return;
  throw UsageError(R"({} '{}' has a control character; a backslash in "double quotes" starts an escape, so write a )"
                   "path with /",
                   option.get_name(), printable(text));
}

}  // namespace

struct Flags::Parser {
  CLI::App app;
  std::string config;
  std::map<std::string, std::vector<std::string>*> lists;  // By flag.
  std::string tables_key;
  std::function<void(Flags&)> declare_table;
  const Parser* outer = nullptr;  // A table's parser has the file's.

  [[nodiscard]] std::vector<std::string> keys() const {
    std::vector<std::string> names = outer == nullptr ? std::vector<std::string>{} : outer->keys();
    for (const CLI::Option* option : app.get_options()) {
      const std::string name = option->get_name();
      if (name.starts_with("--") && name != "--config" && name != "--help") names.push_back(name.substr(2));
    }
    return names;
  }

  [[noreturn]] void refuse_key(const std::string& key) const {
    const std::string nearest = nearest_to(key, keys());
    if (app.get_option_no_throw("--" + nearest) == nullptr) {
      throw UsageError("'{}' is not a setting here; '{}' belongs above the first [[{}]]", printable(key), nearest,
                       outer->tables_key);
    }
    throw UsageError("'{}' is not a setting here; the nearest is '{}'. Keys are the flags of `{} --help`",
                     printable(key), nearest, app.get_name());
  }

  [[nodiscard]] std::string advice_on_extras() const {
    for (const std::string& word : app.remaining()) {
      if (!word.starts_with("--")) continue;
      std::vector<std::string> names = keys();
      if (app.get_option_no_throw("--config") != nullptr) names.emplace_back("config");
      return fmt::format("; the nearest flag is --{}", nearest_to(word.substr(2, word.find('=') - 2), names));
    }
    return {};
  }

  [[nodiscard]] std::string place_of(const toml::node& node) const {
    return fmt::format("{}:{}", config, node.source().begin.line);
  }

  void set(const std::string& key, const toml::node& node) {
    CLI::Option* option = key == "config" || key == "help" ? nullptr : app.get_option_no_throw("--" + key);
    if (declare_table && (node.is_table() || node.is_array_of_tables())) {
      throw UsageError("'{}' is not a heading here; the only one is [[{}]]", printable(key), tables_key);
    }
    if (option == nullptr) refuse_key(key);
    if (option->count() > 0) return;
    const auto add = [&](const toml::node& item) {
      const std::string text = scalar_text(key, item);
      require_plain_path(*option, text);
      option->add_result(text);
      config_values.emplace_back("--" + key, text, place_of(item));
    };
    // So that a table's empty list also overrides the file's.
    if (const auto earlier = lists.find("--" + key); earlier != lists.end()) earlier->second->clear();
    if (const toml::array* list = node.as_array()) {
      std::ranges::for_each(*list, add);
    } else {
      add(node);
    }
    if (option->count() > 0) option->run_callback();
  }

  void apply(const toml::table& table) {
    std::vector<std::pair<std::string, const toml::node*>> entries;
    for (const auto& [key, node] : table) {
      std::ranges::replace(entries.emplace_back(key.str(), &node).first, '_', '-');
    }
    // The log's format comes first, so that it holds for a mistake in the rest.
    std::ranges::sort(entries, {}, [](const auto& entry) {
      return entry.first == "log-format" ? 0 : entry.second->source().begin.line;
    });
    std::set<std::string> seen;
    for (const auto& [key, node] : entries) {
      try {
        if (!seen.insert(key).second)
          throw UsageError("'{}' is set twice, with - and with _; keep one", printable(key));
        require_short(key, *node);
        if (!declare_table || key != tables_key || !node->is_array_of_tables()) set(key, *node);
      } catch (const std::runtime_error& error) {
        config_values.clear();
        throw UsageError("{}: {}", place_of(*node), error.what());
      }
    }
  }
};

Flags::Flags(const std::string& command, const std::string& summary) : parser_(std::make_unique<Parser>()) {
  parser_->app.name("depthwall " + command)->description(summary);
}

Flags::~Flags() = default;

void Flags::add(const std::string& name, std::string& value, const std::string& placeholder, const std::string& help) {
  parser_->app.add_option(name, value, help)->type_name(placeholder)->capture_default_str();
}

void Flags::add(const std::string& name, std::vector<std::string>& values, const std::string& placeholder,
                const std::string& help) {
  const bool is_positional = !name.starts_with('-');
  parser_->app.add_option(name, values, help)->type_name(placeholder)->allow_extra_args(is_positional);
  parser_->lists[name] = &values;
}

void Flags::add(const std::string& name, bool& value, const std::string& help) {
  parser_->app.add_flag(name, value, help);
}

void Flags::add(const std::string& name, double& value, double least, double most, const std::string& help) {
  const auto store = [=, &value](const std::string& text) { value = parse_number(name, text, least, most); };
  parser_->app.add_option_function<std::string>(name, store, help)->type_name("N");
}

void Flags::add_whole(const std::string& name, u64 initial, u64 least, u64 most, const std::string& help,
                      std::function<void(u64)> store) {
  const auto parse = [=, store = std::move(store)](const std::string& text) {
    store(parse_number(name, text, least, most));
  };
  CLI::Option* option = parser_->app.add_option_function<std::string>(name, parse, help)->type_name("N");
  if (initial != 0) option->default_str(std::to_string(initial));
}

void Flags::accept_config() {
  add("--config", parser_->config, "F.toml", "Settings, with these flags' names as keys; flags override them");
}

void Flags::accept_tables(const std::string& key, std::function<void(Flags&)> declare) {
  parser_->tables_key = key;
  parser_->declare_table = std::move(declare);
}

bool Flags::parse(const std::vector<std::string>& arguments) {
  Parser& parser = *parser_;
  parser.app.add_option_function<std::string>("--log-format", choose_log_format, "Of what goes to standard error")
      ->type_name("text|json")
      ->default_str("text")
      ->trigger_on_parse();
  try {
    parser.app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", parser.app.help());
    return false;
  } catch (const CLI::ParseError& error) {
    throw UsageError("{}{}; see `{} --help`", printable(error.what()), parser.advice_on_extras(),
                     parser.app.get_name());
  }
  invocation_ = {parser.app.get_name(), arguments, parser.keys(), parser.config, ""};
  if (parser.config.empty()) return true;
  invocation_.config_text = read_text_file(parser.config, "--config");
  apply_config(invocation_.config_text);
  return true;
}

void Flags::parse_again(const Invocation& first, std::string_view config_text) {
  invocation_ = first;
  CLI::App& app = parser_->app;
  app.name(first.command)->allow_extras();
  app.parse(std::vector<std::string>(first.arguments.rbegin(), first.arguments.rend()));
  for (const std::string& key : first.keys) {
    if (app.get_option_no_throw("--" + key) == nullptr) app.add_option("--" + key)->take_all();
  }
  parser_->config = first.config_path;
  apply_config(config_text);
}

void Flags::apply_config(std::string_view text) {
  Parser& parser = *parser_;
  const std::vector<std::string>& arguments = invocation_.arguments;
  const toml::table config = TomlReader(parser.config).parse(text);
  parser.apply(config);
  const toml::array* tables = parser.declare_table ? config[parser.tables_key].as_array() : nullptr;
  if (tables == nullptr) return;
  for (const toml::node& table : *tables) {
    Flags entry("", "");
    Parser& inner = *entry.parser_;
    inner.app.name(parser.app.get_name());
    inner.config = parser.config;
    inner.outer = &parser;
    parser.declare_table(entry);
    // Flags override tables too; keys at the top of the file are only the tables' defaults.
    inner.app.allow_extras();
    inner.app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
    inner.apply(*table.as_table());
  }
}

std::string with_config_line(const std::string& complaint) {
  // The flag that is named first is the one at fault; where several lines set it, its value tells which.
  std::map<std::tuple<std::size_t, bool, bool>, std::set<std::string>> places;
  for (const ConfigValue& value : config_values) {
    const std::size_t at = find_word(complaint, value.flag);
    const auto lacks = [&](const std::string& word) { return find_word(complaint, word) == std::string::npos; };
    const std::string text = printable(value.text);
    if (at != std::string::npos) places[{at, lacks("'" + text + "'"), lacks(text)}].insert(value.place);
  }
  return places.empty() ? complaint : fmt::format("{}: {}", fmt::join(places.begin()->second, " or "), complaint);
}

}  // namespace depthwall
