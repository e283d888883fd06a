#pragma once

#include <sstream>
#include <string>

#include "blanch/io/model_file.hpp"

namespace blanch::test {

/// The file of format 1 that every release must read.
inline std::filesystem::path format_1_path() {
    return std::filesystem::path(BLANCH_TESTS_DIR) / "models/fixtures/format_1.json";
}

inline Model small_model() { return load_model(format_1_path()); }

inline std::string model_text(const Model& model) {
    std::ostringstream text;
    write_model(text, model);
    return text.str();
}

inline Model model_from_text(const std::string& text) {
    std::istringstream in(text);
    return read_model(in);
}

}  // namespace blanch::test
