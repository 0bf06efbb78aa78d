#include "common/service/flags.hpp"

#include <toml++/toml.h>

#include <CLI/CLI.hpp>
#include <charconv>

#include "common/core/error.hpp"
#include "common/core/text.hpp"
#include "common/service/text_file.hpp"

namespace depthwall {
namespace {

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
  throw UsageError("'{}' must be text in quotes, a number, true or false", key);
}

toml::table read_config(const std::string& path) {
  const std::string text = read_text_file(path, "--config");
  try {
    return toml::parse(text, path);
  } catch (const toml::parse_error& error) {
    throw UsageError("{}:{}: {}", path, error.source().begin.line, error.description());
  }
}

}  // namespace

struct Flags::Parser {
  CLI::App app;
  std::string config;
  std::string tables_key;
  std::function<void(Flags&)> declare_table;

  void set(std::string key, const toml::node& node) {
    std::ranges::replace(key, '_', '-');
    CLI::Option* option = key == "config" || key == "help" ? nullptr : app.get_option_no_throw("--" + key);
    if (option == nullptr) {
      throw UsageError("'{}' is not a setting here; keys are the flags of `{} --help`", printable(key), app.get_name());
    }
    if (option->count() > 0) return;
    if (const toml::array* list = node.as_array()) {
      for (const toml::node& item : *list) option->add_result(scalar_text(key, item));
    } else {
      option->add_result(scalar_text(key, node));
    }
    if (option->count() > 0) option->run_callback();
  }

  void apply(const toml::table& table) {
    for (const auto& [key, node] : table) {
      if (declare_table && key.str() == tables_key && node.is_array_of_tables()) continue;
      try {
        set(std::string(key.str()), node);
      } catch (const std::runtime_error& error) {
        throw UsageError("{}:{}: {}", config, node.source().begin.line, error.what());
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
  try {
    parser.app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", parser.app.help());
    return false;
  } catch (const CLI::ParseError& error) {
    throw UsageError("{}; see `{} --help`", printable(error.what()), parser.app.get_name());
  }
  if (parser.config.empty()) return true;

  const toml::table config = read_config(parser.config);
  parser.apply(config);
  const toml::array* tables = parser.declare_table ? config[parser.tables_key].as_array() : nullptr;
  if (tables == nullptr) return true;
  for (const toml::node& table : *tables) {
    Flags entry("", "");
    Parser& inner = *entry.parser_;
    inner.app.name(parser.app.get_name());
    inner.config = parser.config;
    parser.declare_table(entry);
    // Flags override tables too; keys at the top of the file are only the tables' defaults.
    inner.app.allow_extras();
    inner.app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
    inner.apply(*table.as_table());
  }
  return true;
}

}  // namespace depthwall
