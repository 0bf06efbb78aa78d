// A settings file that is read again as it changes. A save with a mistake is logged, and the last good one stays.
#pragma once

#include <filesystem>
#include <functional>
#include <future>
#include <optional>
#include <thread>
#include <utility>

#include "common/base/clock.hpp"
#include "common/service/log.hpp"
#include "common/service/text_file.hpp"

namespace depthwall {

template <class Value>
class FollowedFile {
 public:
  // Throws UsageError naming the path and the line.
  using Parse = std::function<Value(std::string_view text, const std::string& path)>;

  // `setting` is the flag that named the file.
  FollowedFile(std::string path, std::string setting, Parse parse)
      : source_{std::move(path), std::move(setting), std::move(parse)}, contents_(source_.read()) {
    if (!std::filesystem::is_regular_file(source_.path)) read_at_ = kNever;  // A pipe can be read only once.
  }

  [[nodiscard]] const Value& value() const { return contents_.value; }
  [[nodiscard]] const std::string& problem() const { return logged_problem_; }

  // Has the file read twice a second, and never waits for that. True when it has changed.
  bool reload(Nanos now) {
    if (!reading_.valid()) {
      if (now < read_at_) return false;
      read_at_ = now + kSecond / 2;
      // Detached, because a read from a hung share may never end, and must hold up neither the picture nor a stop.
      std::packaged_task<std::optional<Contents>()> task(
          [source = source_, last = contents_.text] { return source.read_unless(last); });
      reading_ = task.get_future();
      std::thread(std::move(task)).detach();
    }
    if (reading_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
      if (now - read_at_ > 5 * kSecond) complain("reading " + source_.path + " is taking over 5 s");
      return false;
    }
    try {
      std::optional<Contents> fresh = reading_.get();
      logged_problem_.clear();
      if (!fresh) return false;
      contents_ = std::move(*fresh);
      log_info("{} has changed, and is in use", source_.path);
      return true;
    } catch (const std::runtime_error& error) {
      complain(error.what());
      return false;
    }
  }

 private:
  struct Contents {
    std::string text;
    Value value;
  };

  struct Source {
    std::string path;
    std::string setting;
    Parse parse;

    [[nodiscard]] Contents parsed(const std::string& text) const { return {text, parse(text, path)}; }
    [[nodiscard]] Contents read() const { return parsed(read_text_file(path, setting)); }
    [[nodiscard]] std::optional<Contents> read_unless(const std::string& last) const {
      const std::string text = read_text_file(path, setting);
      return text == last ? std::nullopt : std::optional(parsed(text));
    }
  };

  void complain(const std::string& problem) {
    if (std::exchange(logged_problem_, problem) == problem) return;
    log_warning("keeping the last {}: {}", source_.setting.substr(2), problem);
  }

  Source source_;
  Contents contents_;
  std::future<std::optional<Contents>> reading_;
  std::string logged_problem_;
  Nanos read_at_ = 0;
};

}  // namespace depthwall
