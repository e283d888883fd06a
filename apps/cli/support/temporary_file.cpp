#include "support/temporary_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <ctime>
#include <mutex>
#include <utility>

namespace blanch::cli {
namespace {

constexpr std::array ending_signals{SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU};

sigset_t set_of_ending_signals() noexcept {
    sigset_t set;
    sigemptyset(&set);
    for (const int signal : ending_signals) sigaddset(&set, signal);
    return set;
}

std::atomic_flag is_list_held;
TemporaryFile* newest_temporary = nullptr;

/// A lock that a signal handler may take too, since its holder is never interrupted.
class ListLock {
public:
    ListLock() noexcept {
        const sigset_t blocked = set_of_ending_signals();
        pthread_sigmask(SIG_BLOCK, &blocked, &old_mask_);
        constexpr timespec moment{.tv_sec = 0, .tv_nsec = 10'000};
        while (is_list_held.test_and_set(std::memory_order_acquire)) nanosleep(&moment, nullptr);
    }
    ListLock(const ListLock&) = delete;
    ListLock& operator=(const ListLock&) = delete;
    ~ListLock() {
        is_list_held.clear(std::memory_order_release);
        pthread_sigmask(SIG_SETMASK, &old_mask_, nullptr);
    }

private:
    sigset_t old_mask_{};
};

void handle_ending_signals(void (*handler)(int)) {
    for (const int signal : ending_signals) {
        // What the caller ignores, as `nohup` does, stays ignored.
        if (std::signal(signal, handler) == SIG_IGN) std::signal(signal, SIG_IGN);
    }
    // A limit on file size then fails the write, as a full disk does.
    std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace

// It keeps the lock, so that no other thread creates a file in the meantime.
void TemporaryFile::remove_all_and_die(int signal) noexcept {
    const ListLock lock;
    for (const TemporaryFile* file = newest_temporary; file != nullptr; file = file->older_) {
        unlink(file->path());
    }
    std::signal(signal, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal);
    pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
    std::raise(signal);
    _exit(128 + signal);  // The first process of a container survives that.
}

TemporaryFile::TemporaryFile(std::string path) : path_(std::move(path)) {
    static std::once_flag handled;
    std::call_once(handled, handle_ending_signals, remove_all_and_die);
    const ListLock lock;
    older_ = std::exchange(newest_temporary, this);
}

TemporaryFile::~TemporaryFile() {
    unlink(path());
    const ListLock lock;
    TemporaryFile** link = &newest_temporary;
    while (*link != this) link = &(*link)->older_;
    *link = older_;
}

int TemporaryFile::create() const noexcept {
    const ListLock lock;
    return open(path(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

}  // namespace blanch::cli
