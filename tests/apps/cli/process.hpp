#pragma once

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace blanch::test {

/// A line of shell with `blanch` on its path and a pipe as its standard input. Start the line with
/// `exec` to signal or measure the command itself.
class Process {
public:
    explicit Process(const std::string& line) {
        const std::string script = "PATH='" BLANCH_COMMAND_DIR "':$PATH; " + line;
        std::array<int, 2> ends{};
        if (pipe2(ends.data(), O_CLOEXEC) != 0 || (id_ = fork()) < 0) {
            throw std::runtime_error("cannot start a process");
        }
        if (id_ == 0) {
            for (const int signal : {SIGHUP, SIGINT, SIGPIPE}) std::signal(signal, SIG_DFL);
            dup2(ends[0], STDIN_FILENO);
            execl("/bin/sh", "sh", "-c", script.c_str(), nullptr);
            std::_Exit(127);
        }
        std::signal(SIGPIPE, SIG_IGN);
        close(ends[0]);
        input_ = ends[1];
    }

    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process() { finish(); }

    /// Returns once the process has taken all but the pipe's buffer; false if it has ended.
    [[nodiscard]] bool feed(std::string_view bytes) const {
        return write(input_, bytes.data(), bytes.size()) == std::ssize(bytes);
    }

    void send(int signal) const { kill(id_, signal); }

    /// The most memory that it has held so far, or 0 where the system does not tell.
    [[nodiscard]] long peak_kilobytes() const {
        std::ifstream status("/proc/" + std::to_string(id_) + "/status");
        std::string word;
        while (status >> word && word != "VmHWM:") continue;
        return status >> word ? std::stol(word) : 0;
    }

    /// Ends its input and returns its exit status, or minus the signal that ended it.
    int finish() {
        if (input_ >= 0) {
            close(input_);
            input_ = -1;
            waitpid(id_, &status_, 0);
        }
        return WIFEXITED(status_) ? WEXITSTATUS(status_) : -WTERMSIG(status_);
    }

private:
    pid_t id_ = 0;
    int input_ = -1;
    int status_ = 0;
};

}  // namespace blanch::test
