// An engine's driver that does nothing until it is let go, so that packets back up.
#pragma once

#include "kernels/book/driver.hpp"

namespace depthwall::test {

class HeldDriver final : public book::Driver {
 public:
  // The flag must outlive it.
  explicit HeldDriver(const bool& is_held) : is_held_(is_held) {}

  [[nodiscard]] u32 lanes() const override { return cpu_->lanes(); }
  void attach(const book::EngineView& engine) override { cpu_->attach(engine); }
  void advance() override {
    if (!is_held_) cpu_->advance();
  }

 private:
  const bool& is_held_;
  std::unique_ptr<book::Driver> cpu_ = book::make_cpu_driver({});
};

}  // namespace depthwall::test
