// The peers' side of the rows in `bench/pipelines`.

#include "support/audio.hpp"
#include "support/suite.hpp"
#include "suppressors.hpp"

namespace blanch::bench {
namespace {

const Area suppressors([] {
    for (const Suppressor& peer : peer_suppressors(16000)) {
        add(suppressor_benchmark(peer.name), [peer] {
            note(peer.name, peer.version);
            const std::vector<float> in = noisy_speech(16000, timed_seconds);
            return [peer, in, out = in]() mutable {
                peer.process(in, out);
                keep(out.data());
            };
        });
    }
});

}  // namespace
}  // namespace blanch::bench
