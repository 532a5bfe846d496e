#pragma once

// Doubles a value on the GPU. Returns false if that fails.
bool Twice(float* value);
bool Twice(int* value);
