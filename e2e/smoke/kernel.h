#pragma once

// Squares a number on the host, with the function that the kernel uses on the GPU.
int SquareOnHost(int x);
