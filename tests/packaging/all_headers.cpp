// A second translation unit with the whole library, after the macros that <windows.h> defines.

// GCC's standard library does not survive those macros, so it comes first. Eigen's core does, but
// its FFT module does not.
#include <bits/stdc++.h>

#include <unsupported/Eigen/FFT>

// NOLINTBEGIN(readability-identifier-naming)
#define min(a, b) unparenthesised_min(a, b) is an error
#define max(a, b) unparenthesised_max(a, b) is an error
// NOLINTEND(readability-identifier-naming)

#include <blanch/blanch.hpp>
