// A stream is a batch that stays open. The host adds messages as they arrive, and each one's rows come back at once.
//
//   host -> slots -> dealers, who play orders in feed order -> tasks -> each symbol's owners -> deltas -> host
//                       '-> acks -> host
//
// Whatever else a message does, such as naming a symbol or putting a book in doubt, waits for the batch's last phases.
#pragma once

#include "common/gpu/mailbox.hpp"
#include "common/market/table.hpp"
#include "feeds/message.hpp"

namespace depthwall::book {

// As many as the smallest engine's batch, since ending one stream and opening the next holds up a few dozen messages.
inline constexpr u32 kStreamMessages = 65536;
// Mailboxes are used in a ring. The host keeps fewer messages than this on their way, so none is overwritten unread.
inline constexpr u32 kStreamRing = 2048;

// Each lap of a ring has its own tag. A stream's first is odd, so none is zero.
DW_HD u32 tag_at(u32 stream_tag, u32 place) { return stream_tag + 2 * (place / kStreamRing); }

template <class Record, u32 Stride = 1>
struct MailboxRing {
  Mailbox<Record>* mailboxes;

  DW_HD Mailbox<Record>& operator[](u32 place) const { return mailboxes[place % kStreamRing * Stride]; }
  DW_HD void post(u32 place, const Record& record, u32 stream_tag) const {
    (*this)[place].post(record, tag_at(stream_tag, place));
  }
  DW_HD bool receive(u32 place, u32 stream_tag, Record& record) const {
    return (*this)[place].receive(tag_at(stream_tag, place), record);
  }
};

inline constexpr u32 kBookOwnersMax = 192;
inline constexpr u32 kTradeOwnersMax = 64;
inline constexpr u32 kOwnersMax = kBookOwnersMax + kTradeOwnersMax;

// What ends with a slot. The one that ends a stream has no message.
enum class Boundary : u8 { kNone, kPacket, kStream };

struct StreamedMessage {
  Message message;
  u64 sequence;
  u32 follows;  // No earlier message from here on has one of its order ids, or sets a clock.
  Boundary boundary;
};
using Slot = Mailbox<StreamedMessage>;
static_assert(sizeof(Slot) == 128, "one read across the bus");

DW_HD Boundary boundary_in(const Slot& slot) {
  static_assert(offsetof(StreamedMessage, boundary) == sizeof(StreamedMessage) - sizeof(u32));
  return static_cast<Boundary>(slot.pieces.back().words.back());
}

// A dealer's word to the host, for each message.
struct Ack {
  std::array<u32, 2> time;
  bool has_book_delta;
  bool has_trade_delta;
  bool is_unsettled;  // It, or one near it, has left work for the last phases.
  std::int8_t orders_added;
};

struct BookTask {
  enum Kind : u8 { kMoveOrder, kSetLevel, kSetLevelInEvent, kStop };

  // Level keys of one side. An order with no shares is none, and a level that is set has only the second.
  std::array<u64, 2> levels;
  std::array<u32, 2> shares;
  u32 index;
  Kind kind;
};

struct TradeTask {
  enum Kind : u8 { kTrade, kImbalance, kStop };

  union {
    Trade trade;
    Imbalance imbalance;
  };
  u32 place;  // Among the stream's trades.
  u32 index;
  u16 symbol;
  Kind kind;
};

// The rows of one symbol that a message changed. Each follows its address, with its column in the top byte.
struct Delta {
  static constexpr u32 kWordsMax = 47;
  static constexpr u32 kColumnShift = 56;

  struct Head {
    u16 symbol;
    u16 lacking_columns;  // Some of their rows did not fit.
    u8 words;
    bool is_unsettled;
    bool is_suspect_trade;
    std::int8_t events_opened;
  };

  Head head;
  std::array<u64, kWordsMax> words;

  DW_HD static constexpr u32 pieces_with(u32 words) { return pieces_for(sizeof(Head) + words * sizeof(u64)); }

  // One lane.
  template <class Row>
  DW_HD void add(Column column, RowAddress address, const Row& row) {
    constexpr u32 kRowWords = sizeof(Row) / sizeof(u64);
    const u32 at = head.words;
    if (at + 1 + kRowWords > kWordsMax) {
      head.lacking_columns |= column_bit(column);
      return;
    }
    std::array<u64, kRowWords> bits;
    memcpy(bits.data(), &row, sizeof row);
    words[at] = u64{column} << kColumnShift | u64{address.slot} << 32 | address.symbol;
    for (u32 word = 0; word < kRowWords; ++word) words[at + 1 + word] = bits[word];
    head.words = static_cast<u8>(at + 1 + kRowWords);
  }
};
static_assert(sizeof(Mailbox<Delta>) == 512);

// A message's place is its number in the stream, and a task's is its owner's count of them so far.
struct StreamView {
  MailboxRing<StreamedMessage> slots;  // These four are in pinned memory. Null when the engine never streams.
  MailboxRing<Ack> acks;
  MailboxRing<Delta> book_deltas;
  MailboxRing<Delta> trade_deltas;
  Mailbox<BookTask>* book_tasks;
  Mailbox<TradeTask>* trade_tasks;

  [[nodiscard]] DW_HD MailboxRing<BookTask, kBookOwnersMax> book_tasks_of(u32 owner) const {
    return {book_tasks + owner};
  }
  [[nodiscard]] DW_HD MailboxRing<TradeTask, kTradeOwnersMax> trade_tasks_of(u32 owner) const {
    return {trade_tasks + owner};
  }
};

// What all of a stream's teams are told.
struct Stream {
  u32 tag;
  u32 book_owners;
  u32 trade_owners;
};

// At least two. Trades are few, but each takes longer.
DW_HD Stream stream_with(u32 tag, u32 owners) {
  const u32 trade_owners = greater(owners / 4, 1U);
  return {tag, owners - trade_owners, trade_owners};
}

}  // namespace depthwall::book
