// Asks a running node, aggregator or wall how it is doing.
#pragma once

#include "tests/support/process.hpp"

namespace depthwall::test {

// Such as "IEXG closed, XNAS live".
std::string states_of(const Process& service);

[[nodiscard]] bool reaches(const Process& service, const std::string& states);
[[nodiscard]] bool exports(const Process& service, const std::string& line);

// As CSV, of a file or `--from` a service. They must be whole.
std::string books(Words source);

class Scrape {
 public:
  explicit Scrape(const Process& service) : text_(service.get("/metrics")) {}

  // Over the series whose labels contain `label`. Throws when there is none.
  [[nodiscard]] u64 sum(const std::string& name, const std::string& label = "") const;

 private:
  std::string text_;
};

}  // namespace depthwall::test
