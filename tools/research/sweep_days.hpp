// Sweeps a file's trading days in one pass, each apart from the others, and adds up their results.
//
// Which day an undated TIME belongs to is known only at the file's end. So each day takes it as its own next such
// instant, and afterwards the days outside the hours are dropped.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/research/sweep/sweeper.hpp"
#include "tools/research/tick_listener.hpp"
#include "tools/research/time_flag.hpp"

namespace depthwall::research {

struct SweepHours {
  std::optional<TimeFlag> start;
  std::optional<TimeFlag> end;  // By default, each day's close.
  std::optional<TimeFlag> split;
};

class SweepDays final : public TickListener {
 public:
  struct Summary {
    sweep::Outcome outcome;
    Nanos end;  // Of the last message that was applied.
    std::vector<std::string> suspicions;
  };

  SweepDays(Backend backend, sweep::Plan plan, SweepHours hours);

  // Throws UsageError if a TIME has a date and the session has none.
  Nanos begin_session(const SessionSpan& session) override;
  void take(const ticks::TickBatch& batch) override;
  void end_session(const SessionEnd& session) override;

  // Throws UsageError if a TIME could mean several instants, or if they are out of order.
  Summary finish();

  // For after finish(). It has a date only if the file reaches over midnight.
  [[nodiscard]] std::string name_time(Nanos instant) const;

 private:
  struct Day {
    Nanos until = 0;
    Nanos end = 0;  // Of the last message that was applied, or zero.
    sweep::Outcome outcome{};
    std::vector<std::string> suspicions;
  };

  struct Instants {
    std::optional<Nanos> start;
    std::optional<Nanos> end;
    std::optional<Nanos> split;
  };

  void require_date(const SessionSpan& session) const;
  void begin_day(const SessionSpan& session);
  void start_again_if_reached(Nanos time);
  void end_day();
  Instants settle_hours(std::vector<std::string>& suspicions) const;
  [[nodiscard]] std::vector<const Day*> days_within(const Instants& hours) const;

  Backend backend_;
  sweep::Plan plan_;
  SweepHours hours_;
  std::vector<SessionSpan> spans_;  // For each day, its sessions joined.
  std::vector<Day> days_;
  std::unique_ptr<sweep::Sweeper> sweeper_;  // The last day's.
  bool is_in_session_ = false;
  Nanos later_start_ = kNever;  // What --start means, should the day reach it.
  std::vector<std::string> last_suspicions_;
};

}  // namespace depthwall::research
