#pragma once

// Reference vectors and recordings that are kept outside the project.

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

#include "blanch/core/types.hpp"

#define SKIP_WITHOUT_SHARED_FILES()                                      \
    if (!std::filesystem::exists(blanch::test::shared_path("golden"))) { \
        GTEST_SKIP() << "no reference files; set BLANCH_SHARED_DIR";     \
    }

namespace blanch::test {

std::filesystem::path shared_path(const std::string& relative);

/// A golden CSV file with each of its lines as a column, so that columns are frames.
Matrix<double> golden_columns(const std::string& name);

/// The samples of a golden WAV file: 16 bit, mono, with a 44-byte header.
std::vector<double> golden_samples(const std::string& name);

/// The largest of |actual - expected| / |expected| over the elements; infinite for a NaN.
double largest_relative_error(const Matrix<double>& actual, const Matrix<double>& expected);

}  // namespace blanch::test
