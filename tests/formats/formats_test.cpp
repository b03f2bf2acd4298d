// What Whittle 0.1.0 stored opens whole, and what is written today still has all that its readers look for.
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "core/system/os.h"
#include "core/text/text.h"
#include "incidents/fixture.h"

namespace whittle::test {
namespace {

using nlohmann::json;

const fs::path kStored = STORED_FORMATS "/0.1.0";
const std::string kSum = "cbdd5b55f0923b96";
const std::string kQuad = "a049c0647ae06a4c";
const std::string kWater = "18f727f0e88ad44a";
const std::string kComputeCrash = "20270104-124528-ed0cd5";
const std::string kGraphicsCrash = "20270104-124529-26b1bd";
const std::string kHeapCrash = "20270104-124530-a1c930";

json read_json(const fs::path& path) { return json::parse(read_file(path)); }

json read_lines(const fs::path& path) {
  const std::string text = read_file(path);
  json records = json::array();
  for (const std::string_view line : words_of(text, "\n")) records.push_back(json::parse(line));
  return records;
}

// The place and type of every value, such as "/stages/*/shader: string".
void add_shape(const json& value, const std::string& place, std::set<std::string>& shape) {
  shape.insert(place + ": " + value.type_name());
  if (!value.is_structured()) return;
  for (const auto& [key, part] : value.items()) add_shape(part, place + "/" + (value.is_array() ? "*" : key), shape);
}

void expect_every_member(const json& today, const json& stored) {
  std::set<std::string> wanted;
  std::set<std::string> written;
  add_shape(stored, "", wanted);
  add_shape(today, "", written);
  std::erase_if(wanted, [&](const std::string& member) { return written.contains(member); });
  EXPECT_THAT(wanted, IsEmpty());
  EXPECT_EQ((today.is_array() ? today.at(0) : today).at("version"), 1);
}

class Released : public IncidentTest {
 protected:
  Released() {
    fs::copy(kStored / "dump" / (kSum + ".spv"), home / "sum.spv", fs::copy_options::overwrite_existing);
    fs::copy(kStored / "dump" / (kQuad + ".spv"), home / "quad.spv");
    fs::copy(kStored / "dump" / (kWater + ".spv"), home / "water.spv");
  }

  void restore(const std::string& folder) const {
    fs::create_directories(state());
    fs::copy(kStored / folder, state() / folder, fs::copy_options::recursive);
  }
};

TEST_F(Released, AReportAndItsDumpMakeAPage) {
  const ProcessResult result =
      whittle({"report", kStored / "report.jsonl", "--shaders", kStored / "dump", "-o", "page.html"});
  EXPECT_EQ(result.err, "");
  EXPECT_THAT(result.out, AllOf(HasSubstr("2 of 3 stages rewritten"), HasSubstr("2 pipelines")));
  const std::string page = read_file(home / "page.html");
  EXPECT_THAT(page, HasSubstr(R"("constants":{"0":"2"},"entry_point":"main","name":"water.spv","shader":")" + kWater));
  // Each of the three originals and two rewritten modules has a listing, as base64 of zlib's format.
  EXPECT_EQ(occurrences(page, R"(.spv":"eJ)"), 5);
}

TEST_F(Released, ReportsAndDumpsKeepTheirNamesAndMembers) {
  set("dump_dir", home / "dump");
  launch({"compute", "sum.spv=6"});
  set("skip", "vertex");
  launch({"graphics", "quad.spv", "water.spv=2"});
  const json today = read_lines(home / "report.jsonl");
  const json stored = read_lines(kStored / "report.jsonl");
  expect_every_member(today, stored);
  for (std::size_t i = 0; i < stored.size(); ++i) {
    for (const char* key :
         {"shader", "variant", "pipeline", "name", "stage", "constants", "outcome", "route", "result"}) {
      EXPECT_EQ(today.at(i).at(key), stored[i].at(key));
    }
  }
  for (const fs::directory_entry& file : fs::directory_iterator(kStored / "dump")) {
    const fs::path written = home / "dump" / file.path().filename();
    ASSERT_TRUE(fs::exists(written)) << written;
    if (written.extension() == ".json") expect_every_member(read_json(written), read_json(file));
  }
}

TEST_F(Released, ADumpServesAsReplacements) {
  fs::copy(kStored / "dump", home / "dump");
  set("replace_dir", home / "dump");
  EXPECT_EQ(launch({"compute", "sum.spv=1"}).out, printed(2));
  fs::rename(home / "dump" / (kSum + "-622c833dd3d3ac72.spv"), home / "dump" / (kSum + ".spv"));
  EXPECT_EQ(launch({"compute", "sum.spv=1"}).out, printed(7));
}

TEST_F(Released, IncidentsAreListedAndShown) {
  restore("incidents");
  const ProcessResult list = whittle({"incidents"});
  EXPECT_EQ(list.err, "");
  for (const std::string& id : {kComputeCrash, kGraphicsCrash, kHeapCrash})
    EXPECT_THAT(list.out, ContainsRegex(id + " +died"));
  EXPECT_THAT(whittle({"incidents", "show", kGraphicsCrash}).out,
              AllOf(HasSubstr("2027-01-04 12:45:29"), HasSubstr("game (process 17486)"), HasSubstr("llvmpipe"),
                    HasSubstr(kWater + " \"water.spv\" (entry point \"main\") with constants 0=3134193695"),
                    HasSubstr("664 bytes, valid"), HasSubstr("468 bytes, valid"), HasSubstr("704 bytes, valid"),
                    HasSubstr("516 bytes, valid")));
}

TEST_F(Released, IncidentsAreReplayedUnlessTheyLeftSomethingOut) {
  for (const std::string& id : {kComputeCrash, kGraphicsCrash}) {
    const ProcessResult result = whittle({"replay", kStored / "incidents" / id});
    EXPECT_THAT(result.out, testing::StartsWith("original:  passes\nrewritten: crashes (signal 11")) << result.err;
  }
  const ProcessResult result = whittle({"replay", kStored / "incidents" / kHeapCrash});
  EXPECT_THAT(result.err, HasSubstr("cannot be replayed"));
  EXPECT_EQ(result.out, "");
}

TEST_F(Released, IncidentsKeepTheirMembers) {
  whittle({"run"}, program({"graphics", "quad.spv", folded(kCrashes, "water.spv")}));
  ASSERT_THAT(incidents(), SizeIs(1));
  const fs::path folder = kStored / "incidents" / kGraphicsCrash;
  json stored = read_json(folder / "incident.json");
  // Its features depend on the driver.
  stored["device"]["create_info"] = json::object();
  expect_every_member(read_json(incidents()[0] / "incident.json"), stored);
  for (const fs::path& file : os::list_folder(folder))
    EXPECT_TRUE(fs::exists(incidents()[0] / file.filename())) << file;
}

TEST_F(Released, ASavedFaultOpensAndKeepsItsForm) {
  const fs::path stored = os::list_folder(kStored / "faults").at(0);
  EXPECT_THAT(whittle({"info", stored / "original.spv"}).out, HasSubstr("564 bytes, valid"));
  EXPECT_THAT(whittle({"info", stored / "rewritten.spv"}).out, HasSubstr("388 bytes, invalid"));
  use_faulty_layer("invalid");
  launch({"compute", "sum.spv=8"});
  const fs::path today = state() / "faults" / stored.filename();
  EXPECT_EQ(read_file(today / "original.spv"), read_file(stored / "original.spv"));
  EXPECT_TRUE(fs::exists(today / "rewritten.spv"));
  for (const fs::path& folder : {stored, today}) {
    EXPECT_THAT(read_file(folder / "fault.txt"),
                ContainsRegex("^whittle-fault 1\nWhittle [^\n]+\nSPIRV-Tools [^\n]+\ncompute shader " + kSum));
  }
}

TEST_F(Released, AnAbReportIsRechecked) {
  const auto recheck = [&](std::uint32_t output) {
    return whittle({"ab", "--recheck", "--out", kStored / "ab"}, {"echo", std::to_string(output)});
  };
  const ProcessResult as_in_b = recheck(0);
  EXPECT_EQ(as_in_b.out + as_in_b.err, "The difference is there.\n");
  const ProcessResult as_in_a = recheck(kMiscompiled);
  EXPECT_EQ(as_in_a.out + as_in_a.err, "The difference is gone.\n");
}

// A script stands in for the layer, and gives each launch what the released one recorded.
TEST_F(Released, MeasurementsGiveTheSameAbReport) {
  const std::string script = R"(case $VK_WHITTLE_REWRITE in never) arm=a ;; *) arm=b ;; esac
    launch=$arm-1
    if [ "$VK_WHITTLE_DUMP_DIR" ]; then
      launch=$arm-survey
      mkdir -p "$VK_WHITTLE_DUMP_DIR" && cp "$0/$arm-shaders"/* "$VK_WHITTLE_DUMP_DIR"
    fi
    cd "$0/$launch" && cp report.jsonl measurements.jsonl ./*.ppm "$VK_WHITTLE_MEASURE_DIR" && cat stdout)";
  const ProcessResult result = whittle({"ab", "-o", "out", "--runs", "1", "--frames", "3", "--capture", "1"},
                                       {"sh", "-c", script, kStored / "ab/runs"});
  EXPECT_EQ(result.status, 1) << result.err;
  const json today = read_json(home / "out/report.json");
  const json stored = read_json(kStored / "ab/report.json");
  expect_every_member(today, stored);
  for (const char* place :
       {"/times_ms/gpu", "/times_ms/frame_mean", "/times_ms/creation", "/spirv_bytes", "/devices"}) {
    EXPECT_EQ(today.at(json::json_pointer(place)), stored.at(json::json_pointer(place))) << place;
  }
}

TEST_F(Released, ALiveSwitchIsToggled) {
  restore("live");
  const fs::path file = os::list_folder(state() / "live").at(0);
  // As the released layer does while its program runs.
  const int descriptor = open(file.c_str(), O_RDWR | O_CLOEXEC);
  ASSERT_EQ(flock(descriptor, LOCK_EX), 0);
  EXPECT_THAT(whittle({"toggle"}).out, HasSubstr("process 17454: original shaders"));
  EXPECT_EQ(read_file(file), "whittle-live 1\nAB\n");
  close(descriptor);
}

TEST_F(Released, JsonOutputKeepsItsMembers) {
  const json info = json::parse(whittle({"info", "sum.spv", "--json"}).out);
  const json stored = read_json(kStored / "info.json");
  for (const auto& [key, value] : stored.items()) EXPECT_EQ(info.at(key), value);
  expect_every_member(json::parse(whittle({"check", "sum.spv", "quad.spv", "--json"}).out),
                      read_json(kStored / "check.json"));
}

}  // namespace
}  // namespace whittle::test
