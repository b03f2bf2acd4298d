// embed IN.spv OUT.spv [ID BITS]... specializes a module with nothing but Whittle's optimizer.
#include <whittle/optimizer.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <stdexcept>

namespace {

std::vector<std::uint32_t> load(const std::string& path) {
  std::vector<std::uint32_t> words(std::filesystem::file_size(path) / sizeof(std::uint32_t));
  std::ifstream file(path, std::ios::binary);
  file.read(reinterpret_cast<char*>(words.data()), static_cast<std::streamsize>(std::span(words).size_bytes()));
  if (!file) throw std::runtime_error("cannot read " + path);
  return words;
}

void save(const std::string& path, std::span<const std::uint32_t> words) {
  std::ofstream file(path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(words.data()), static_cast<std::streamsize>(words.size_bytes()));
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

void run(const std::vector<std::string>& arguments) {
  if (arguments.size() < 2 || arguments.size() % 2 != 0) throw std::runtime_error("usage: embed IN OUT [ID BITS]...");
  std::vector<whittle::SpecValue> values;
  for (std::size_t i = 2; i < arguments.size(); i += 2) {
    values.push_back({static_cast<std::uint32_t>(std::stoul(arguments[i])), std::stoull(arguments[i + 1])});
  }

  // An engine analyses each shader once, keeps the Module, and specializes it for each pipeline, from any thread.
  const std::vector<std::uint32_t> words = load(arguments[0]);
  const whittle::Module module = whittle::Module::analyse(words);
  const whittle::Result result = module.specialize({.values = values, .strip_debug = true});

  // Here an engine would give the driver the original words and the values instead.
  if (result.status != whittle::Result::Status::kOptimized) throw std::runtime_error("left alone: " + result.reason);
  save(arguments[1], result.words);
  std::cout << words.size() << " words became " << result.words.size() << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "embed: " << error.what() << '\n';
    return 1;
  }
}
