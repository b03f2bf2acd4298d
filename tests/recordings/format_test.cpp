// The records of a recording: whole, cut short and damaged.
#include <gmock/gmock.h>

#include "core/formats/recording.h"

namespace whittle {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string framed(std::string_view content) {
  std::string bytes;
  append_record(bytes, RecordKind::kCall, content);
  return bytes;
}

std::vector<std::string_view> contents(const StoredRecords& records) {
  std::vector<std::string_view> all;
  all.reserve(records.whole.size());
  for (const StoredRecord& record : records.whole) all.push_back(record.content);
  return all;
}

void expect_refusal(const std::string& bytes, const std::string& why) {
  EXPECT_THAT([&] { split_records(bytes); }, ThrowsMessage<std::runtime_error>(HasSubstr(why)));
}

TEST(RecordFormat, IsAsDocumented) {
  // XXH3-128 of no bytes is 99aa06d3014798d86001c324468d497f.
  const std::string stored = "\x89Whittle\1\0\4\0\0\0\0\0\xd8\x98\x47\x01\xd3\x06\xaa\x99"s;
  EXPECT_EQ(framed(""), stored);
  EXPECT_EQ(split_records(stored).whole.at(0).id, "99aa06d3014798d8");
}

TEST(RecordFormat, ARecordMayBeCutAnywhereWhetherOrNotOthersFollow) {
  const std::string torn = framed("a call that was being written");
  for (std::size_t size = 1; size < torn.size(); ++size) {
    const std::string tail = framed("first") + torn.substr(0, size);
    EXPECT_THAT(contents(split_records(tail)), ElementsAre("first"));
    EXPECT_EQ(split_records(tail).cut_short, 1);
    const std::string middle = tail + framed("from another process") + framed("last");
    EXPECT_THAT(contents(split_records(middle)), ElementsAre("first", "from another process", "last"));
    EXPECT_EQ(split_records(middle).cut_short, 1);
  }
}

TEST(RecordFormat, ContentMayHoldARecord) {
  const std::string bytes = framed(framed("inner"));
  EXPECT_THAT(contents(split_records(bytes)), ElementsAre(framed("inner")));
}

TEST(RecordFormat, DamageAndNewerVersionsAreRefused) {
  const std::string bytes = framed("first") + framed("second");
  const auto changed = [&](std::size_t at, char byte) { return std::string(bytes).replace(at, 1, 1, byte); };
  expect_refusal("", "not a recording");
  expect_refusal(changed(1, 'w'), "not a recording");
  expect_refusal(changed(8, 2), "format version 2, and this Whittle reads up to 1");
  expect_refusal(changed(26, '!'), "damaged at byte 0");
  expect_refusal(changed(30, '!'), "damaged at byte 29");
  expect_refusal(changed(bytes.size() - 1, '!'), "damaged at byte 29");
}

TEST(RecordFormat, FalseRecordsCannotHaveTheFileHashedOverAndOver) {
  const std::string header = framed(std::string(std::size_t{1} << 20U, 'x')).substr(0, 24);
  std::string bytes;
  for (int i = 0; i < 10'000; ++i) bytes += header;
  expect_refusal(bytes, "damaged");
}

}  // namespace
}  // namespace whittle
