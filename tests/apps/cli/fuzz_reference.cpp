// A libFuzzer harness for the reader of reference tracks; docs/pitch.md shows how to run it. Any
// text must either be refused with `Error`, or give a track that can be scored.

#include <cstdint>
#include <cstdlib>

#include "blanch/core/error.hpp"
#include "pitch/reference_track.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): the name is libFuzzer's.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    try {
        double before_s = -1;
        const std::string_view text(reinterpret_cast<const char*>(data), size);
        for (const auto& [time_s, f0_hz] : blanch::cli::parse_reference(text, "fuzz", 0.1)) {
            const bool in_order = time_s >= 0 && time_s > before_s && time_s < 0.2;
            if (!in_order || !(f0_hz == -1 || (f0_hz >= 0 && f0_hz <= 20'000))) std::abort();
            before_s = time_s;
        }
        if (before_s < 0) std::abort();
    } catch (const blanch::Error& error) {
        const std::string_view message = error.what();
        if (!message.starts_with("fuzz: ") || message.size() > 200) std::abort();
    }
    return 0;
}
