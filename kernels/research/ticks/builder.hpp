// Runs one batch of the book engine on a backend, and builds its ticks and its log on the way.
#pragma once

#include <memory>

#include "kernels/book/engine_view.hpp"
#include "kernels/research/ticks/tick.hpp"

namespace depthwall::ticks {

class Builder {
 public:
  virtual ~Builder() = default;

  // The rows last until the next call. The ring keeps the batch's packets until finish().
  virtual BatchRows build(const book::Batch& batch) = 0;
  virtual void finish(const book::Batch& batch) = 0;

  // The engine has emptied its books.
  virtual void forget_books() = 0;
};

std::unique_ptr<Builder> make_cpu_builder(const Backend& backend, const book::EngineView& engine,
                                          const TickConfig& config);
std::unique_ptr<Builder> make_gpu_builder(const Backend& backend, const book::EngineView& engine,
                                          const TickConfig& config);

}  // namespace depthwall::ticks
