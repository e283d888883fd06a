#include "support/temporary_file.hpp"

#include <unistd.h>

#include <array>
#include <csignal>
#include <utility>

#include "blanch/core/error.hpp"

namespace blanch::cli {
namespace {

// A signal handler may read nothing but lock-free atomics.
std::array<std::atomic<const char*>, 8> temporary_paths{};

void remove_temporaries_and_die(int signal) {
    for (const auto& slot : temporary_paths) {
        if (const char* path = slot.load()) unlink(path);
    }
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

std::atomic<const char*>* remove_on_signal(const char* path) {
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU}) {
        // What the caller ignores, as `nohup` does, stays ignored.
        if (std::signal(signal, remove_temporaries_and_die) == SIG_IGN)
            std::signal(signal, SIG_IGN);
    }
    // A limit on file size then fails the write, as a full disk does.
    std::signal(SIGXFSZ, SIG_IGN);
    for (auto& slot : temporary_paths) {
        const char* vacant = nullptr;
        if (slot.compare_exchange_strong(vacant, path)) return &slot;
    }
    fail("too many output files");
}

}  // namespace

TemporaryFile::TemporaryFile(std::string path)
    : path_(std::move(path)), slot_(remove_on_signal(path_.c_str())) {}

TemporaryFile::~TemporaryFile() {
    unlink(path());
    slot_->store(nullptr);
}

}  // namespace blanch::cli
