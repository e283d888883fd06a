// Run these under ThreadSanitizer too: .ci/run threads

#include <array>
#include <future>
#include <latch>

#include "reliability/fixture.hpp"

namespace blanch::test {

constexpr std::size_t thread_count = 4;

/// What `work(thread)` returns on each of several threads that start together.
std::vector<Values> on_threads(const std::function<Values(std::size_t)>& work) {
    std::latch start(thread_count);
    std::array<std::future<Values>, thread_count> futures;
    for (std::size_t thread = 0; thread < thread_count; ++thread) {
        futures[thread] = std::async(std::launch::async, [&, thread] {
            start.arrive_and_wait();
            return work(thread);
        });
    }
    std::vector<Values> results(thread_count);
    std::ranges::transform(futures, results.begin(), &std::future<Values>::get);
    return results;
}

// It comes first, so that the threads also race to build the built-in model.
TEST(Threads, StreamsAreCreatedRunAndDestroyedSideBySide) {
    const Values signal = talk(3000);
    const auto every_stream = [&](std::size_t thread, const std::shared_ptr<const Model>& model) {
        Values all;
        for (const Subject& subject : subjects()) {
            const auto processor = subject.make({thread % 2 == 0 ? 8000.0 : 22050.0, model});
            const Values out = processor->run(signal);
            all.push_back(mean_power<double>(out));
        }
        return all;
    };
    const auto built_in = on_threads([&](std::size_t thread) { return every_stream(thread, {}); });
    const auto model = own_model();
    const auto shared = on_threads([&](std::size_t thread) { return every_stream(thread, model); });
    EXPECT_EQ(model.use_count(), 1);
    EXPECT_EQ(shared, built_in);
    for (const std::size_t thread : {0U, 1U})
        EXPECT_EQ(shared[thread], every_stream(thread, model));
}

TEST(Threads, CopiesOfOneStreamRunSideBySide) {
    const Values signal = talk(3000);
    for (const Subject& subject : subjects()) {
        const auto original = subject.make({});
        const auto results =
            on_threads([&](std::size_t) { return original->copied()->run(signal); });
        EXPECT_EQ(results, std::vector(thread_count, original->run(signal))) << subject;
    }
}

}  // namespace blanch::test
