#pragma once

// What the subcommands that give a result for each recording share: one file or many.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "jobs/file_plan.hpp"
#include "options.hpp"
#include "support/audio_reader.hpp"
#include "support/progress.hpp"

namespace blanch::cli {

/// One recording, and where its results go.
class FileJob {
public:
    /// The recording's part of the bar is `share`; without one, the bar counts its seconds.
    FileJob(const FilePair& pair, const FileOptions& files, std::optional<double> share);

    /// Reads the next block of `input`, and shows the progress. False at the end.
    bool read();

    /// A line for standard output, or a note if a result goes there. It appears when all is done.
    void report(std::string line) { reported_.push_back(std::move(line)); }

    AudioReader input;
    const std::string output;
    const std::string plot;  ///< Empty for none
    const std::optional<int> bits;

private:
    friend class FileJobs;

    Progress* progress_ = nullptr;
    std::optional<double> share_;
    double shown_ = 0;
    std::vector<std::string> reported_;
};

/// The files of a subcommand beside `IN`, `OUT` and the plot. Empty paths are skipped.
struct SideFiles {
    std::vector<std::string> read{};
    std::vector<std::string> written{};

    static SideFiles of(const MethodOptions& method, const SampleOptions& sample = {}) {
        return {{method.model_path, sample.path}, {sample.save_model}};
    }
};

class FileJobs {
public:
    using Work = std::function<void(FileJob&)>;

    /// Refuses, before any work, results that would replace each other or anything that is read.
    FileJobs(const FileOptions& files, SideFiles others);

    /// Calls `work` for each recording, from several threads if there are several. Of many, one
    /// that fails is reported at once, and fails this call only after the rest are done. So check
    /// the options beforehand.
    void run(const std::string& activity, const Work& work) const;

private:
    void run_one(const std::string& activity, const Work& work) const;
    void run_many(const std::string& activity, const Work& work) const;

    FileOptions files_;
    FilePlan plan_;
};

}  // namespace blanch::cli
