// Short text that a kernel can build without allocating.
#pragma once

#include <cmath>

#include "common/market/records.hpp"

// For what many views call: inlined everywhere, the kernel would take minutes to compile.
#ifdef __CUDACC__
#define DW_HD_CALLED inline __host__ __device__ __noinline__
#else
#define DW_HD_CALLED inline
#endif

namespace depthwall::stage {

// Text past the capacity is cut off.
struct alignas(8) Label {
  std::array<char, 47> letters{};
  u8 length = 0;

  DW_HD Label& add(char letter) {
    if (length < letters.size()) letters[length++] = letter >= ' ' && letter <= '~' ? letter : '?';
    return *this;
  }

  DW_HD_CALLED Label& add(const char* text) {
    while (*text != 0) add(*text++);
    return *this;
  }

  DW_HD_CALLED Label& add(const Label& other) {
    for (u32 i = 0; i < other.length; ++i) add(other.letters[i]);
    return *this;
  }

  DW_HD_CALLED Label& add_name(const Name& name) {
    for (u32 i = 0; i < name.size() && name[i] != 0; ++i) add(name[i]);
    return *this;
  }

  // Zero-padded to `digits`, of which there are at most 20.
  DW_HD_CALLED Label& add_number(u64 value, u32 digits = 1, bool grouped = false) {
    std::array<char, 20> reversed{};
    u32 places = 0;
    for (; value != 0 || places < digits; value /= 10) reversed[places++] = static_cast<char>('0' + value % 10);
    for (; places > 0; --places) {
      add(reversed[places - 1]);
      if (grouped && places % 3 == 1 && places > 1) add(',');
    }
    return *this;
  }

  // With two, four, six or nine decimals.
  DW_HD_CALLED Label& add_price(Price price, u32 decimals) {
    u64 unit = 1;
    for (u32 i = 0; i < decimals; ++i) unit *= 10;
    const u64 last_place = kDollar / unit;
    const u64 rounded = (magnitude_of(price) + last_place / 2) / last_place;
    if (price < 0 && rounded != 0) add('-');
    return add_fixed(rounded, unit, decimals);
  }

  // At most seven characters below 10^12.
  DW_HD_CALLED Label& add_quantity(u64 value) {
    if (value < 1'000'000) return add_number(value, 1, true);
    if (value < 1'000'000'000) return add_fixed(value / 10'000, 100, 2).add('M');
    return add_fixed(value / 10'000'000, 100, 2).add('B');
  }

  // Rounded down to two or three figures, such as $50K or $1.2M.
  DW_HD_CALLED Label& add_dollars(u64 dollars) {
    u32 thousands = 0;
    u64 unit = 1;
    for (; thousands < 4 && dollars / unit >= 1000; ++thousands) unit *= 1000;
    add('$').add_number(dollars / unit);
    if (thousands == 0) return *this;
    if (const u64 tenths = dollars / (unit / 10); tenths < 100 && tenths % 10 != 0) add('.').add_number(tenths % 10);
    return add(" KMBT"[thousands]);
  }

  // Such as 45s, 12m or 3h.
  DW_HD_CALLED Label& add_age(Nanos span) {
    if (span < 100 * kSecond) return add_number(greater<Nanos>(span, 0) / kSecond).add('s');
    return span < 100 * kMinute ? add_number(span / kMinute).add('m') : add_number(span / kHour).add('h');
  }

  DW_HD_CALLED Label& add_change(i64 hundredths) {
    add(hundredths < 0 ? '-' : '+');
    return add_fixed(static_cast<u64>(hundredths < 0 ? -hundredths : hundredths), 100, 2).add('%');
  }

  // In New York.
  DW_HD_CALLED Label& add_time(Nanos instant, bool with_seconds) {
    const Nanos time_of_day = new_york_time_of_day(instant);
    add_number(time_of_day / kHour, 2).add(':').add_number(time_of_day / kMinute % 60, 2);
    return with_seconds ? add(':').add_number(time_of_day / kSecond % 60, 2) : *this;
  }

  // Such as "Jul 13". Years that start in March end with their leap day, and their months follow a pattern.
  DW_HD_CALLED Label& add_day(Date day) {
    const u32 into_year = (4 * (day + 671) + 3) % 1461 / 4;
    const u32 month = (5 * into_year + 2) / 153;
    for (u32 i = 0; i < 3; ++i) add("MarAprMayJunJulAugSepOctNovDecJanFeb"[3 * month + i]);
    return add(' ').add_number(into_year - (153 * month + 2) / 5 + 1);
  }

 private:
  DW_HD Label& add_fixed(u64 value, u64 unit, u32 decimals) {
    return add_number(value / unit).add('.').add_number(value % unit, decimals);
  }
};

// The fewest of two, four, six or nine that show the price exactly.
DW_HD u32 decimals_for(Price price) {
  if (price % (kDollar / 100) == 0) return 2;
  if (price % (kDollar / 10'000) == 0) return 4;
  return price % kMillionth == 0 ? 6 : 9;
}

DW_HD Label price_label(Price price) { return Label().add_price(price, decimals_for(price)); }

// To the cent, or finer below a dollar.
DW_HD u32 tick_decimals(Price price) { return magnitude_of(price) < kDollar ? 4 : 2; }

DW_HD Label listed_price(Price price) { return Label().add_price(price, tick_decimals(price)); }

// A last price that is this old goes with its age.
inline constexpr Nanos kOldPrice = kMinute;

DW_HD Label with_age(Label price, Nanos age) { return age < kOldPrice ? price : price.add(' ').add_age(age); }

// At most eight letters.
DW_HD Label listed_change(i64 change) {
  return magnitude_of(change) < 100'000 ? Label().add_change(change) : Label().add(change < 0 ? "<-999%" : ">999%");
}

// In hundredths of a percent. The reference is above zero.
DW_HD i64 change_from(Price reference, Price last) {
  constexpr Price kExactBelow = 900'000 * kDollar;  // A larger move would overflow 64 bits.
  if (magnitude_of(last - reference) >= kExactBelow) {
    const double change = static_cast<double>(last - reference) * 10'000 / static_cast<double>(reference);
    return llround(lesser(greater(change, -9e18), 9e18));
  }
  const Price half = last >= reference ? reference / 2 : -reference / 2;
  return ((last - reference) * 10'000 + half) / reference;
}

DW_HD Price tick_near(Price price) { return magnitude_of(price) < kDollar ? kDollar / 10'000 : kDollar / 100; }

}  // namespace depthwall::stage
