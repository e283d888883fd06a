#pragma once

// Which recording gives which result.

#include <string>
#include <vector>

#include "options.hpp"

namespace blanch::cli {

struct FilePair {
    std::string input;
    std::string output;
};

struct FilePlan {
    std::vector<FilePair> pairs{};
    /// A message for each path that is missing, cannot be listed or holds no recording.
    std::vector<std::string> faults{};
};

/// `IN OUT` as it is. For `--out-dir`, a file keeps its name, and one from a folder its path within
/// that folder. Fails if two results would have one name, or one would replace an original.
/// Nothing is written.
FilePlan plan_files(const FileOptions& files);

/// A pattern such as `talks/*` that matches two files reads as `IN OUT`. Fails if the pair may have
/// come about so, and `OUT` is a recording rather than an earlier result.
void require_no_second_input(const FilePair& pair);

}  // namespace blanch::cli
