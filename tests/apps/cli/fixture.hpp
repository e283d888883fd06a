#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include "apps/cli/files.hpp"
#include "apps/cli/process.hpp"
#include "support/sanitizers.hpp"

namespace blanch::test {

using testing::HasSubstr;

struct Outcome {
    int status;
    std::string out;
    std::string err;  ///< Without the notes
    std::string notes;
};

/// Runs the real command in a new folder, which holds a second of noisy speech as `in.wav`.
class Command : public testing::Test {
protected:
    void SetUp() override {
        std::string name = testing::TempDir() + "blanch-test-XXXXXX";
        ASSERT_NE(mkdtemp(name.data()), nullptr);
        root_ = name;
        std::filesystem::create_directory(root_ / "work");
        std::filesystem::current_path(root_ / "work");
        write_audio("in.wav", {{speech}});
    }

    void TearDown() override {
        std::filesystem::current_path(home_);
        std::filesystem::remove_all(root_);
    }

    static Outcome run(const std::string& line) {
        const int status = Process("{ " + line + "; } >../out 2>../err").finish();
        Outcome outcome{status, read_bytes("../out"), "", ""};
        std::ifstream messages("../err");
        for (std::string message; std::getline(messages, message);) {
            (message.starts_with("blanch: note: ") ? outcome.notes : outcome.err) += message + '\n';
        }
        return outcome;
    }

    /// Expects success without a warning, and returns standard output.
    static std::string succeeds(const std::string& line) {
        const Outcome outcome = run(line);
        EXPECT_EQ(outcome.status, 0) << line;
        EXPECT_EQ(outcome.err, "") << line;
        return outcome.out;
    }

    /// Runs FFmpeg's own program, to make files as people have them.
    static std::string ffmpeg(const std::string& arguments) {
        return succeeds("ffmpeg -nostdin -y -v error " + arguments);
    }

    static void warns(const std::string& line, const std::string& warning) {
        const Outcome outcome = run(line);
        EXPECT_EQ(outcome.status, 0) << line;
        EXPECT_THAT(outcome.err, testing::StartsWith("blanch: warning: ")) << line;
        EXPECT_THAT(outcome.err, HasSubstr(warning)) << line;
    }

    /// Expects one line of error that holds `cause`, and every file as it was. Returns the status.
    static int refuses(const std::string& line, const std::string& cause) {
        SCOPED_TRACE(line);
        const auto before = snapshot();
        const Outcome outcome = run(line);
        EXPECT_THAT(outcome.status, testing::AnyOf(1, 2));
        EXPECT_THAT(outcome.err, testing::StartsWith("blanch: "));
        EXPECT_THAT(outcome.err, HasSubstr(cause));
        EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
        EXPECT_EQ(outcome.out, "");
        EXPECT_EQ(snapshot(), before);
        return outcome.status;
    }

    /// As `refuses`, with the status of a fault in the arguments.
    static void rejects(const std::string& line, const std::string& cause) {
        EXPECT_EQ(refuses(line, cause), 2) << line;
    }

    /// A hash of each file in the folder, hidden ones included.
    static std::map<std::string, std::size_t> snapshot() {
        std::map<std::string, std::size_t> files;
        for (const auto& entry : std::filesystem::recursive_directory_iterator(".")) {
            std::error_code ignored;
            const bool readable = entry.is_regular_file(ignored);
            files[entry.path()] =
                std::hash<std::string>()(readable ? read_bytes(entry.path()) : "");
        }
        return files;
    }

    const std::vector<float> speech = noisy_speech(16000);

private:
    std::filesystem::path home_ = std::filesystem::current_path();
    std::filesystem::path root_;
};

struct Subcommand {
    std::string name;
    std::string output;

    friend std::ostream& operator<<(std::ostream& stream, const Subcommand& subcommand) {
        return stream << subcommand.name;
    }
};

/// What holds for each subcommand that turns a recording into a result.
class EachSubcommand : public Command, public testing::WithParamInterface<Subcommand> {
protected:
    static const std::string& output() { return GetParam().output; }

    static std::string line(const std::string& in, const std::string& out = output()) {
        return "blanch " + GetParam().name + " " + in + " " + out;
    }
};

}  // namespace blanch::test
