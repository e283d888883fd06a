#include "jobs/file_jobs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <numeric>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "support/messages.hpp"
#include "support/output_file.hpp"
#include "support/parallel.hpp"

namespace blanch::cli {
namespace {

/// What is known of a recording's work before it is opened.
double size_of(const FilePair& pair) {
    std::error_code error;
    const std::uintmax_t bytes = std::filesystem::file_size(pair.input, error);
    return error ? 1 : 1 + static_cast<double>(bytes);
}

/// So that no thread is left alone with a long recording at the end.
std::vector<std::size_t> largest_first(const std::vector<double>& sizes) {
    std::vector<std::size_t> order(sizes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(-sizes[i], i); });
    return order;
}

void make_folder(const std::filesystem::path& folder) {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) fail_on(folder, "cannot make this folder: " + error.message());
}

/// By default glibc returns each recording's buffers to the system, and faults them in again.
void keep_freed_memory() {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 8 << 20);
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
}

/// Among many files, every failure must name its recording.
void print_failure(const std::string& input, const std::exception& error) {
    const std::string cause = cause_of(error);
    print_error(cause.starts_with(input + ": ") ? cause : input + ": " + cause);
}

}  // namespace

FileJob::FileJob(const FilePair& pair, const FileOptions& files, std::optional<double> share)
    : input(pair.input), output(pair.output), plot(files.plot), bits(files.bits), share_(share) {}

bool FileJob::read() {
    const bool has_block = input.read() > 0;
    double done = input.position_s();
    if (share_) done = done < input.expected_s() ? *share_ * done / input.expected_s() : shown_;
    progress_->advance(done - std::exchange(shown_, done));
    return has_block;
}

FileJobs::FileJobs(const FileOptions& files, SideFiles others)
    : files_(files), plan_(plan_files(files)) {
    if (std::ranges::count(others.read, "-") > 0 && files.paths.front() == "-") {
        throw UsageError("the input and another file cannot both be standard input");
    }
    for (const FilePair& pair : plan_.pairs) {
        others.read.push_back(pair.input);
        others.written.push_back(pair.output);
    }
    others.written.push_back(files.plot);
    require_distinct(others.read, others.written);
    // A table, which always has a format, replaces no recording at all.
    if (!files.out_dir && files.format.empty()) require_no_second_input(plan_.pairs.front());
}

void FileJobs::run(const std::string& activity, const Work& work) const {
    return files_.out_dir ? run_many(activity, work) : run_one(activity, work);
}

void FileJobs::run_one(const std::string& activity, const Work& work) const {
    FileJob job(plan_.pairs.front(), files_, std::nullopt);
    {
        Progress progress(activity, job.input.expected_s());
        job.progress_ = &progress;
        work(job);
    }
    for (const std::string& line : job.reported_) {
        if (is_standard_output(job.output) || is_standard_output(job.plot)) {
            note(job.input.name(), line);
        } else {
            OutputFile("-").write(line + '\n');
        }
    }
}

void FileJobs::run_many(const std::string& activity, const Work& work) const {
    const std::vector<FilePair>& pairs = plan_.pairs;
    for (const std::string& fault : plan_.faults) print_error(fault);
    if (!pairs.empty()) make_folder(files_.out_dir.value_or(""));

    keep_freed_memory();
    std::vector<double> sizes(pairs.size());
    std::ranges::transform(pairs, sizes.begin(), size_of);
    const std::vector<std::size_t> order = largest_first(sizes);
    std::vector<std::string> reports(pairs.size());
    std::atomic<std::size_t> failures = plan_.faults.size();
    {
        Progress progress(activity, std::reduce(sizes.begin(), sizes.end()));
        parallel_for(pairs.size(), [&](std::size_t turn) {
            const std::size_t i = order[turn];
            std::optional<FileJob> job;
            try {
                job.emplace(pairs[i], files_, sizes[i]).progress_ = &progress;
                make_folder(std::filesystem::path(job->output).parent_path());
                work(*job);
                for (const std::string& line : job->reported_) {
                    reports[i] += fmt::format("{}: {}\n", printable(pairs[i].input), line);
                }
            } catch (const std::exception& error) {
                print_failure(pairs[i].input, error);
                ++failures;
            }
            progress.advance(sizes[i] - (job ? job->shown_ : 0));
        });
    }
    for (const std::string& lines : reports) {
        if (!lines.empty()) OutputFile("-").write(lines);
    }
    if (failures > 0) {
        fail(fmt::format("{} of {} input(s) failed", failures.load(),
                         pairs.size() + plan_.faults.size()));
    }
}

}  // namespace blanch::cli
