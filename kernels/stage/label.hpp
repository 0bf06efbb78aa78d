// Short text that a kernel can build without allocating.
#pragma once

#include "common/core/records.hpp"

namespace depthwall::stage {

// Text past the capacity is cut off.
struct Label {
  std::array<char, 47> letters{};
  u8 length = 0;

  DW_HD Label& add(char letter) {
    if (length < letters.size()) letters[length++] = letter >= ' ' && letter <= '~' ? letter : '?';
    return *this;
  }

  DW_HD Label& add(const char* text) {
    while (*text != 0) add(*text++);
    return *this;
  }

  // Zero-padded to `digits`.
  DW_HD Label& add_number(u64 value, u32 digits = 1, bool grouped = false) {
    u64 unit = 1;
    u32 places = 1;
    for (; value / unit >= 10 || places < digits; ++places) unit *= 10;
    for (; places > 0; --places, unit /= 10) {
      add(static_cast<char>('0' + value / unit % 10));
      if (grouped && places % 3 == 1 && places > 1) add(',');
    }
    return *this;
  }

  DW_HD Label& add_price(Price price, u32 decimals) {
    u64 unit = kDollar;
    for (u32 i = 0; i < decimals; ++i) unit /= 10;
    const u64 rounded = (static_cast<u64>(price) + unit / 2) / unit;
    return add_number(rounded / (kDollar / unit)).add('.').add_number(rounded % (kDollar / unit), decimals);
  }

  // At most seven characters below 10^12.
  DW_HD Label& add_quantity(u64 value) {
    if (value < 1'000'000) return add_number(value, 1, true);
    const u64 unit = value < 1'000'000'000 ? 1'000'000 : 1'000'000'000;
    return add_number(value / unit)
        .add('.')
        .add_number(value % unit / (unit / 100), 2)
        .add(unit == 1'000'000 ? 'M' : 'B');
  }

  DW_HD Label& add_time(Nanos time_of_day, bool with_seconds) {
    add_number(time_of_day / kHour, 2).add(':').add_number(time_of_day / kMinute % 60, 2);
    return with_seconds ? add(':').add_number(time_of_day / kSecond % 60, 2) : *this;
  }
};

// The fewest of two, four or six that show the price exactly.
DW_HD u32 decimals_for(Price price) {
  if (price % 10'000 == 0) return 2;
  return price % 100 == 0 ? 4 : 6;
}

}  // namespace depthwall::stage
