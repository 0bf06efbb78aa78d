// The rows of `depthwall export` from a running node, with none left out. Installed as <depthwall/records.hpp>.
#pragma once

#include <depthwall/client.hpp>
#include <limits>
#include <string_view>

namespace depthwall::client {

// In a cell that is empty, such as the price of a `clear`.
inline constexpr std::int64_t kNone = std::numeric_limits<std::int64_t>::min();

// Times are Unix nanoseconds, and prices billionths of a dollar. A record lasts as long as its batch.
class Record {
 public:
  Record(const std::int64_t* cells, const std::string* words) : cells_(cells), words_(words) {}

  [[nodiscard]] std::int64_t time() const { return number(0); }
  [[nodiscard]] std::uint32_t channel() const { return static_cast<std::uint32_t>(number(1)); }  // From 0.
  [[nodiscard]] std::string_view symbol() const { return word(2); }
  [[nodiscard]] std::uint64_t sequence() const { return static_cast<std::uint64_t>(number(3)); }
  [[nodiscard]] std::string_view state() const { return word(4); }
  [[nodiscard]] std::int64_t receive_time() const { return number(5); }

  // By the column's place in its batch.
  [[nodiscard]] std::int64_t number(std::size_t column) const { return cells_[column]; }
  [[nodiscard]] std::string_view word(std::size_t column) const { return words_[cells_[column]]; }

 private:
  const std::int64_t* cells_;
  const std::string* words_;
};

// One for each schema. docs/export.md says what the columns mean.
struct Order : Record {
  static constexpr std::string_view kSchema = "orders";

  [[nodiscard]] std::string_view action() const { return word(6); }
  [[nodiscard]] std::string_view side() const { return word(7); }
  [[nodiscard]] std::uint64_t order_id() const { return static_cast<std::uint64_t>(number(8)); }
  [[nodiscard]] std::int64_t price() const { return number(9); }
  [[nodiscard]] std::int64_t shares() const { return number(10); }
};

struct Trade : Record {
  static constexpr std::string_view kSchema = "trades";

  [[nodiscard]] std::int64_t price() const { return number(6); }
  [[nodiscard]] std::int64_t shares() const { return number(7); }
  [[nodiscard]] std::string_view aggressor() const { return word(8); }
  [[nodiscard]] std::string_view kind() const { return word(9); }
  [[nodiscard]] std::uint64_t trade_id() const { return static_cast<std::uint64_t>(number(10)); }
};

// Levels count from 0, and must be under the subscription's depth.
struct Tick : Record {
  static constexpr std::string_view kSchema = "ticks";

  [[nodiscard]] std::int64_t bid_price(std::size_t level = 0) const { return number(6 + 6 * level); }
  [[nodiscard]] std::int64_t bid_shares(std::size_t level = 0) const { return number(7 + 6 * level); }
  [[nodiscard]] std::int64_t ask_price(std::size_t level = 0) const { return number(8 + 6 * level); }
  [[nodiscard]] std::int64_t ask_shares(std::size_t level = 0) const { return number(9 + 6 * level); }
  [[nodiscard]] std::int64_t bid_orders(std::size_t level = 0) const { return number(10 + 6 * level); }
  [[nodiscard]] std::int64_t ask_orders(std::size_t level = 0) const { return number(11 + 6 * level); }
};

struct Bar : Record {
  static constexpr std::string_view kSchema = "bars";

  [[nodiscard]] std::int64_t open() const { return number(6); }
  [[nodiscard]] std::int64_t high() const { return number(7); }
  [[nodiscard]] std::int64_t low() const { return number(8); }
  [[nodiscard]] std::int64_t close() const { return number(9); }
  [[nodiscard]] std::int64_t volume() const { return number(10); }
  [[nodiscard]] std::int64_t vwap() const { return number(11); }
  [[nodiscard]] std::int64_t trades() const { return number(12); }
};

struct Status : Record {
  static constexpr std::string_view kSchema = "status";

  [[nodiscard]] std::string_view kind() const { return word(6); }
  [[nodiscard]] std::string_view status() const { return word(7); }
  [[nodiscard]] std::string_view code() const { return word(8); }
  [[nodiscard]] std::string_view reason() const { return word(9); }
  [[nodiscard]] std::int64_t price() const { return number(10); }
  [[nodiscard]] std::int64_t low() const { return number(11); }
  [[nodiscard]] std::int64_t high() const { return number(12); }
};

struct Imbalance : Record {
  static constexpr std::string_view kSchema = "imbalances";

  [[nodiscard]] std::string_view auction() const { return word(6); }
  [[nodiscard]] std::int64_t reference_price() const { return number(7); }
  [[nodiscard]] std::int64_t paired_shares() const { return number(8); }
  [[nodiscard]] std::int64_t imbalance_shares() const { return number(9); }
  [[nodiscard]] std::string_view side() const { return word(10); }
};

struct RecordSubscription {
  std::string schema = "orders";
  std::vector<std::string> symbols{};        // Empty for all.
  std::string venue{};                       // Needed if the node has several.
  std::uint32_t depth = 0;                   // For ticks; zero is 5.
  std::chrono::nanoseconds interval{};       // For bars; zero is a minute.
  std::optional<control::Position> after{};  // A batch's, to go on from.
  bool shared_memory = true;                 // Where the node is on this host.
};

// What one connection's batches share.
struct RecordLayout {
  std::string schema;
  std::string venue;
  std::vector<control::Records::Column> columns;
  std::vector<std::string> words;
  bool is_shared_memory = false;
};

// The rows of whole messages. It may have none.
struct Batch {
  template <class Row>
  class Rows {
   public:
    Rows(const Batch& batch, std::size_t row) : batch_(&batch), row_(row) {}

    [[nodiscard]] Rows begin() const { return *this; }
    [[nodiscard]] Rows end() const { return {*batch_, batch_->size()}; }
    Row operator*() const { return Row{(*batch_)[row_]}; }
    Rows& operator++() {
      ++row_;
      return *this;
    }
    bool operator!=(const Rows& other) const { return row_ != other.row_; }

   private:
    const Batch* batch_;
    std::size_t row_;
  };

  [[nodiscard]] std::size_t size() const { return cells.empty() ? 0 : cells.size() / layout->columns.size(); }
  Record operator[](std::size_t row) const { return {&cells[row * layout->columns.size()], layout->words.data()}; }

  // For a range-based loop. Throws Error for a type of another schema.
  template <class Row>
  [[nodiscard]] Rows<Row> as() const& {
    if (layout && layout->schema != Row::kSchema) throw Error("these records are " + layout->schema);
    return {*this, 0};
  }
  template <class Row>
  void as() && = delete;  // The loop would outlive the batch.

  bool snapshot = false;                      // Empty every book before applying it.
  std::vector<control::Missed> missed;        // Messages just before it, whose rows will not come.
  std::optional<control::Position> position;  // After it. Store this with its rows, to go on from there.
  std::string state;                          // The venue's; `stale` when a server was given up,
  std::string stale;                          // and then why.
  std::vector<std::string> unknown;           // In a server's first batch: symbols that it has not listed so far.
  std::string server;
  std::shared_ptr<const RecordLayout> layout;  // Null when a server was given up.
  std::vector<std::int64_t> cells;
};

// Reads from one node, and has those at the other addresses keep the same rows, so that it can go on there. It works
// only inside next(), on one thread at a time.
class RecordStream {
 public:
  RecordStream(const Servers& servers, const RecordSubscription& subscription);
  RecordStream(RecordStream&&) noexcept;
  RecordStream& operator=(RecordStream&&) noexcept;
  ~RecordStream();

  // Both throw Refused. A further call tries again.
  Batch next();
  std::optional<Batch> next(std::chrono::milliseconds wait);

 private:
  class Follower;

  std::unique_ptr<Follower> follower_;
};

}  // namespace depthwall::client
