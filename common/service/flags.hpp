// A command's settings. Each can come from a flag or from a key of the same name in a TOML file; the flag wins.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/base/portable.hpp"

namespace depthwall {

// How a command was started, so that its config can be read again later.
struct Invocation {
  std::string command;
  std::vector<std::string> arguments;
  std::vector<std::string> keys;  // All that its config may have.
  std::string config_path;        // This and the next are empty without --config.
  std::string config_text;
};

// Variables must outlive the Flags. A variable's value when it is added is the default. Mistakes throw UsageError.
class Flags {
 public:
  Flags(const std::string& command, const std::string& summary);
  ~Flags();

  // A name without leading dashes is a positional argument.
  void add(const std::string& name, std::string& value, const std::string& placeholder, const std::string& help);
  void add(const std::string& name, std::vector<std::string>& values, const std::string& placeholder,
           const std::string& help);
  void add(const std::string& name, bool& value, const std::string& help);
  void add(const std::string& name, double& value, double least, double most, const std::string& help);

  template <std::unsigned_integral Whole>
  void add(const std::string& name, Whole& value, u64 least, u64 most, const std::string& help) {
    add_whole(name, value, least, most, help, [&value](u64 parsed) { value = static_cast<Whole>(parsed); });
  }

  template <std::unsigned_integral Whole>
  void add(const std::string& name, std::optional<Whole>& value, u64 least, u64 most, const std::string& help) {
    add_whole(name, 0, least, most, help, [&value](u64 parsed) { value = static_cast<Whole>(parsed); });
  }

  // Adds --config.
  void accept_config();

  // The config may hold [[key]] tables. For each, `declare` names the settings that the table can give.
  void accept_tables(const std::string& key, std::function<void(Flags&)> declare);

  // False when it has printed help, and the command should end.
  bool parse(const std::vector<std::string>& arguments);
  [[nodiscard]] const Invocation& invocation() const { return invocation_; }

  // In place of parse(), with a new text for the config. The command's settings that were not added are passed over.
  void parse_again(const Invocation& first, std::string_view config_text);

 private:
  struct Parser;

  void add_whole(const std::string& name, u64 initial, u64 least, u64 most, const std::string& help,
                 std::function<void(u64)> store);

  void apply_config(std::string_view text);

  std::unique_ptr<Parser> parser_;
  Invocation invocation_;
};

// Most values are checked after parsing, by code that knows them as flags. If a complaint is about one that came from a
// config that this thread read, this puts the file and line before it.
std::string with_config_line(const std::string& complaint);

}  // namespace depthwall
