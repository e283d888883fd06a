#pragma once

#include <gmock/gmock.h>

#include "blanch/core/error.hpp"

/// `statement` throws `blanch::Error` with `text` in its message.
#define EXPECT_FAILS_WITH(statement, text)             \
    EXPECT_THAT([&] { static_cast<void>(statement); }, \
                testing::ThrowsMessage<blanch::Error>(testing::HasSubstr(text)))
