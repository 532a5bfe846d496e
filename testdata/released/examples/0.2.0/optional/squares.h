#pragma once

#include <vector>

// Returns "CPU" or "GPU": what this build computes on.
const char* Backend();

// Returns the squares of 0 to n - 1, or nothing if the back end cannot run.
std::vector<int> Squares(int n);
