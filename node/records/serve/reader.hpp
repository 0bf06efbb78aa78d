// One program's subscription to records, as the replies of control.proto.
#pragma once

#include "node/records/serve/cursor.hpp"
#include "node/records/venue_records.hpp"
#include "proto/control.pb.h"

namespace depthwall::records {

// The reply lacks its cells, which each transport copies for itself.
struct Message {
  control::Reply reply;
  BatchPart part;
};

// Throws UsageError, which names the field and the fix.
exports::Settings settings_of(const control::RecordsRequest& request);

class Reader {
 public:
  Reader(const VenueRecords& venue, std::string venue_name, std::shared_ptr<History> history,
         const control::RecordsRequest& request, Nanos now);

  std::optional<Message> next(Nanos now);

 private:
  std::optional<BatchPart> next_part(Nanos now);

  const VenueRecords& venue_;
  std::string venue_name_;
  std::shared_ptr<History> history_;
  std::optional<Cursor> cursor_;  // A standby's has none.
  control::Records next_;
  std::optional<BatchPart> part_;  // It waits for the words that it uses.
  std::size_t words_sent_ = 0;
  Nanos beat_at_ = 0;
};

}  // namespace depthwall::records
