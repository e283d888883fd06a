#pragma once

#include <sstream>
#include <string>

#include "blanch/io/model_file.hpp"

namespace blanch::test {

/// A file that every release must read.
inline std::filesystem::path fixture_path(const std::string& name) {
    return std::filesystem::path(BLANCH_TESTS_DIR) / "models/fixtures" / name;
}

inline Model small_model() { return load_model(fixture_path("format_1.json")); }

inline Model model_from_text(const std::string& text) {
    std::istringstream in(text);
    return read_model(in);
}

}  // namespace blanch::test
