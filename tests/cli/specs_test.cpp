#include "cli/support/specs.h"

#include "cli/support/messages.h"
#include "fixture.h"

namespace whittle::test {
namespace {

const Module& every_type() {
  static const Module module = Module::analyse(compute_shader(R"(
    layout(constant_id = 0) const bool b = true;
    layout(constant_id = 1) const int8_t i8 = int8_t(0);
    layout(constant_id = 2) const uint16_t u16 = 0us;
    layout(constant_id = 3) const int i32 = 0;
    layout(constant_id = 4) const int64_t i64 = 0l;
    layout(constant_id = 5) const uint64_t u64 = 0ul;
    layout(constant_id = 6) const float16_t f16 = 0.0hf;
    layout(constant_id = 7) const float f32 = 0.0;
    layout(constant_id = 8) const double f64 = 0.0lf;
    layout(constant_id = 9) const uint twin = 0;
    layout(constant_id = 10) const uint TWIN = 0;)",
                                                              ""));
  return module;
}

SpecValue parse(const std::string& text) {
  return cli::resolve(cli::parse_assignments(text, "test"), every_type()).values.at(0);
}

const SpecConstant& constant(std::uint32_t id) {
  return *std::ranges::find(every_type().constants(), id, &SpecConstant::id);
}

TEST(SpecValues, AreReadInTheDeclaredTypeAndPrintedSoThatTheyReadBack) {
  for (const auto& [text, bits] :
       std::vector<std::pair<std::string, std::uint64_t>>{{"b=Off", 0},
                                                          {"b=\"1\"", 1},
                                                          {"i8=-128", 0x80},
                                                          {"u16=65535u", 0xffff},
                                                          {"u16=010", 10},
                                                          {"i32=-24", 0xffffffe8},
                                                          {"i32=4294967272", 0xffffffe8},
                                                          {"i32=+0X1f", 31},
                                                          {"i64=-9223372036854775808", 0x8000000000000000},
                                                          {"u64=18446744073709551615", UINT64_MAX},
                                                          {"f16=1", 0x3c00},
                                                          {"f16=-0", 0x8000},
                                                          {"f16=65504", 0x7bff},
                                                          {"f16=6e-8", 0x0001},
                                                          {"f16=1.00048828125", 0x3c00},  // ties go to even
                                                          {"f16=1.00146484375", 0x3c02},
                                                          {"f16=1.9999", 0x4000},
                                                          {"f32=1", 0x3f800000},
                                                          {"f32=0.1f", 0x3dcccccd},
                                                          {"f32=-inf", 0xff800000},
                                                          {"f32=0x7fc0000f", 0x7fc0000f},
                                                          {"f64=0.1", 0x3fb999999999999a}}) {
    const SpecValue value = parse(text);
    EXPECT_EQ(value.bits, bits) << text;
    EXPECT_EQ(parse(std::to_string(value.id) + "=" + cli::format_value(constant(value.id), bits)).bits, bits) << text;
  }
}

TEST(SpecValues, EveryHalfReadsBack) {
  for (std::uint64_t bits = 0; bits <= 0xffff; bits += 7) {
    ASSERT_EQ(parse("f16=" + cli::format_value(constant(6), bits)).bits, bits);
  }
}

TEST(SpecValues, OutOfRangeOrMalformedAreRefused) {
  for (const char* text :
       {"b=2", "i8=-129", "i8=256", "u16=-1", "u16=65536", "i32=1.5", "i32=--1", "i32=0x",
        "i32=", "u64=18446744073709551616", "f16=65520", "f32=1e39", "f32=1,5", "f32=0x1p3", "=1", "Twin=1"}) {
    EXPECT_THROW(parse(text), cli::Error) << text;
  }
}

TEST_F(CommandLine, AFileWithoutValuesGetsAWarning) {
  write_words(folder_ / "in.spv", two_constant_shader());
  write_file(folder_ / "empty.specs", "# count=1\n");
  expect_error({"opt", "in.spv", "-o", "out.spv", "--spec-file", "empty.specs"}, "empty.specs sets no constant", 0);
}

TEST(SpecValues, LetterCaseTellsTwinsApart) {
  EXPECT_EQ(parse("twin=1").id, 9);
  EXPECT_EQ(parse("TWIN=1").id, 10);
}

}  // namespace
}  // namespace whittle::test
