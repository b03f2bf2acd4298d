#include "fixture.h"

#include "core/text/hash.h"

namespace whittle::test {

ProcessResult RecordingTest::record(const Arguments& command) const {
  return whittle({"record", "-o", kFile, "--set", "rewrite=never"}, command);
}

json RecordingTest::replay(Arguments arguments, int status) const {
  arguments.insert(arguments.begin(), {"replay", kFile, "--json", "--only", "time"});
  const ProcessResult result = whittle(arguments);
  EXPECT_EQ(result.status, status) << result.err;
  return json::parse(result.out);
}

std::size_t RecordingTest::count(RecordKind kind) const {
  const std::string bytes = read_file(home / kFile);
  return static_cast<std::size_t>(std::ranges::count(split_records(bytes).whole, kind, &StoredRecord::kind));
}

void RecordingTest::edit(RecordKind kind, const std::function<void(json&)>& change) const {
  const std::string before = read_file(home / kFile);
  std::string after;
  std::map<std::string, std::string> new_ids;
  for (const StoredRecord& stored : split_records(before).whole) {
    std::string content(stored.content);
    for (const auto& [from, to] : new_ids) {
      for (std::size_t at = 0; (at = content.find(from)) != std::string::npos;) content.replace(at, from.size(), to);
    }
    if (stored.kind == kind) {
      json described = json::parse(content);
      change(described);
      content = described.dump();
    }
    if (content != stored.content) new_ids[stored.id] = hash_text(digest(content));
    append_record(after, stored.kind, content);
  }
  write_file(home / kFile, after);
}

void RecordingTest::expect_error(const Arguments& arguments, const std::string& message) const {
  const ProcessResult result = whittle(arguments);
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr(message));
}

std::vector<json> column(const json& replay, const std::string& pointer) {
  std::vector<json> cells;
  for (const json& pipeline : replay.at("pipelines"))
    cells.push_back(pipeline.value(json::json_pointer(pointer), json()));
  return cells;
}

}  // namespace whittle::test
