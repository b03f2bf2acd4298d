// The page, in headless Chromium.
#include <unistd.h>

#include "ab/fixture.h"
#include "core/formats/dump_names.h"

namespace whittle::test {
namespace {

class Page : public AbTest {
 protected:
  // What the steps, the body of an asynchronous function, return. The page is moved away from the files beside it.
  json browse(const std::string& page, const std::string& steps) {
    std::string text = read_file(folder_ / page);
    text.insert(text.find("</head>"),
                "<script>" + read_file(AB_TESTS "/browser.js") + "check(async () => {" + steps + "});</script>");
    const TempDir scratch;
    write_file(scratch / "page.html", text);
    Names command = {"chromium",
                     "--headless",
                     "--disable-gpu",
                     "--disable-quic",
                     "--no-first-run",
                     "--disable-background-networking",
                     "--disable-component-update",
                     "--disable-sync",
                     "--virtual-time-budget=600000",
                     "--dump-dom",
                     "--user-data-dir=" + (scratch / "profile").string(),
                     "file://" + (scratch / "page.html").string()};
    // Chromium does not start as root with its sandbox.
    if (geteuid() == 0) command.emplace_back("--no-sandbox");
    const ProcessResult result = run_process(command, options());
    const std::string start = "<html lang=\"en\">SEEN";
    const std::size_t at = result.out.find(start);
    if (at == std::string::npos) throw std::runtime_error("the steps did not finish: " + result.err);
    const json answer =
        json::parse(result.out.substr(at + start.size(), result.out.rfind("</html>") - at - start.size()));
    EXPECT_EQ(answer["faults"], json::array());
    return answer["seen"];
  }
};

TEST_F(Page, ShowsTheVerdictChartPicturesAndListings) {
  REQUIRE_PROGRAM("chromium");
  const std::string program = R"(
    "$0" --pipelines-only
    [ "$VK_WHITTLE_REWRITE" = never ] && printf 'P6 2 1 255\nabcdef' >x.ppm || printf 'P6 2 1 255\nabcdez' >x.ppm)";
  ASSERT_EQ(
      ab({"--runs", "1", "--b", "rewrite=always", "--compare", "x.ppm"}, {"sh", "-c", program, kSampleCompute}).status,
      1);
  const json seen = browse("out/report.html", R"(
    one('#chart .column').dispatchEvent(new Event('click'));
    await until(() => texts('.listings pre').every(Boolean));
    all('figure img')[1].click();
    all('dialog button')[0].click();
    return {sections: all('section').map(section => section.id), headline: one('h1').textContent,
            command: one('.command').textContent, bars: all('#chart .a[x], #chart .b[x]').length,
            widths: all('figure img').map(image => image.naturalWidth), listings: texts('.listings pre'),
            flipped: one('dialog img').src === one('figure img').src, rows: all('.pipeline').length};)");
  EXPECT_EQ(seen["sections"], json({"verdict", "pictures", "chart", "pipelines", "stalls", "times"}));
  EXPECT_EQ(seen["headline"], "The outputs differ");
  EXPECT_EQ(seen["command"], summary()["bisect"]);
  EXPECT_EQ(seen["bars"], 16);
  EXPECT_EQ(seen["widths"], json({2, 2, 2}));
  EXPECT_EQ(seen["flipped"], true);
  EXPECT_EQ(seen["rows"], 1);
  ASSERT_THAT(seen["listings"], SizeIs(2));
  EXPECT_THAT(seen["listings"][0].get<std::string>(), AllOf(HasSubstr("OpSpecConstant"), HasSubstr("OpFunctionEnd")));
  EXPECT_THAT(seen["listings"][1].get<std::string>(),
              AllOf(Not(HasSubstr("OpSpecConstant")), HasSubstr("OpFunctionEnd")));
}

TEST_F(Page, NamesStayText) {
  REQUIRE_PROGRAM("chromium");
  const std::string hostile =
      "</script><!--<script>faults.push('ran')</script><img src=x onerror=faults.push('ran')>{data}&amp;'\x1b[2J\u2028";
  json record = stage_record("p", 1, 1);
  for (const char* field : {"name", "entry_point", "reason", "stage", "route"}) record[field] = hostile;
  record["constants"] = {{hostile, UINT64_MAX}};
  write_file(folder_ / "<i>\xff.jsonl", "\xEF\xBB\xBF" + record.dump() + "\r\n\r\n");
  write_words(folder_ / "shaders" / original_file(record["shader"]),
              assembled("OpName %1 \"" + hostile + "\xff\" %1 = OpTypeVoid"));
  const ProcessResult result = whittle({"report", "<i>\xff.jsonl", "--shaders", "shaders", "-o", "page.html"});
  ASSERT_EQ(result.status, 0) << result.err;
  const json seen = browse("page.html", R"(
    one('.pipeline').click();
    await until(() => one('.listings pre').textContent);
    return {cells: texts('.pipeline td'), details: one('.details').textContent, listing: one('.listings pre').textContent,
            source: one('code').textContent, foreign: all('main img, main script, #verdict i').length};)");
  EXPECT_EQ(seen["cells"][1], hostile);
  EXPECT_THAT(seen["details"].get<std::string>(), HasSubstr(hostile + "=18446744073709551615"));
  EXPECT_THAT(seen["listing"].get<std::string>(), HasSubstr(hostile + "\uFFFD"));
  EXPECT_EQ(seen["source"], "<i>\uFFFD.jsonl");
  EXPECT_EQ(seen["foreign"], 0);
}

TEST_F(Page, TenThousandPipelinesAreSortedFilteredAndPaged) {
  REQUIRE_PROGRAM("chromium");
  std::string lines;
  for (std::size_t index = 0; index < 10'000; ++index) {
    // Each time from 1 to 10,000 once, in no order.
    const std::size_t time = index * 7919 % 10'000 + 1;
    json record = stage_record(std::to_string(index), static_cast<double>(time), index);
    record["name"] = "takes-" + std::to_string(time) + ".comp";
    lines += record.dump() + "\n";
  }
  write_file(folder_ / "many.jsonl", lines);
  EXPECT_THAT(whittle({"report", "many.jsonl"}).out, HasSubstr("10000 pipelines took 50005000 ms"));
  const json seen = browse("many.html", R"(
    const top = () => [texts('.pipeline td')[1], one('#position').textContent];
    const views = [top()];
    for (const step of [() => sortBy('ms'), () => one('#next').click(), () => filterBy('TAKES-999'), () => filterBy('zzz')]) {
      step();
      views.push(top());
    }
    filterBy('');
    return {views, elements: all('*').length};)");
  EXPECT_EQ(seen["views"], json::parse(R"([["takes-10000.comp", "1–50 of 10,000"], ["takes-1.comp", "1–50 of 10,000"],
      ["takes-51.comp", "51–100 of 10,000"], ["takes-999.comp", "1–11 of 11"], [null, "None"]])"));
  EXPECT_LT(seen["elements"], 2000);
}

TEST_F(Page, ReportRefusesWhatIsNoReport) {
  expect_error({"report", "missing.jsonl"}, "no such file");
  write_file(folder_ / "other.jsonl", "{\"x\":1}\n");
  expect_error({"report", "other.jsonl"}, "holds no record");
  write_file(folder_ / "newer.jsonl", "{\"version\":99}\n");
  expect_error({"report", "newer.jsonl"}, "format version 99");
  write_file(folder_ / "named.html", stage_record("p", 1, 1).dump());
  expect_error({"report", "named.html"}, "would replace named.html");
  expect_error({"report", "named.html", "--shaders", "nowhere"}, "not a folder");
}

}  // namespace
}  // namespace whittle::test
