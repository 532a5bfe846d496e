// The HIP calls that are simulated. This library is preloaded, so they replace libamdhip64's.
//
// Most only forward to the Go library, which is opened at the first call. Preloading that one would
// hang: a shared library registers its kernels before the constructor of a preloaded library has
// started Go's runtime. This way, a process that makes no HIP call starts no runtime either.
//
// Every call returns hipSuccess or ends the program, so that no error can be ignored.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <fenv.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { kSuccess = 0, kFailureStatus = 70 };

typedef struct {
  uint32_t x, y, z;
} dim3;

_Noreturn static void fail(const char* what, const char* detail) {
  fflush(NULL);
  fprintf(stderr, "simulate: %s%s\n", what, detail);
  _exit(kFailureStatus);
}

// audit.c sends here every function of libamdhip64 that this file does not define.
_Noreturn void simulate_unknown_call(const char* name) { fail("unknown HIP call: ", name); }

// The process that has started Go's runtime, or 0.
static _Atomic pid_t owner;

static int is_forked_child(void) { return owner != 0 && owner != getpid(); }

static void* go_function(const char* name) {
  if (is_forked_child()) fail("a forked child cannot use HIP before it calls exec", "");
  owner = getpid();

  Dl_info self;
  char path[PATH_MAX];
  if (!dladdr(&owner, &self)) fail("cannot find the preloaded library", "");
  int directory_length = strrchr(self.dli_fname, '/') - self.dli_fname;
  snprintf(path, sizeof path, "%.*s/hip.so", directory_length, self.dli_fname);
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  void* function = library ? dlsym(library, name) : NULL;
  if (!function) fail("cannot load the simulator: ", dlerror());
  return function;
}

// GO calls a function of the Go library. Each argument must have the type of its parameter.
// The host's floating-point mode, which -ffast-math changes, must not reach the kernels.
#define GO(function, parameters, ...)                        \
  do {                                                       \
    fenv_t mode;                                             \
    fegetenv(&mode);                                         \
    fesetenv(FE_DFL_ENV);                                    \
    ((void(*) parameters)go_function(#function))(__VA_ARGS__); \
    fesetenv(&mode);                                         \
  } while (0)

// FORWARD defines a HIP call that passes some of its parameters on to Go.
#define FORWARD(name, parameters, ...) \
  int name parameters {                \
    GO(__VA_ARGS__);                   \
    return kSuccess;                   \
  }

// Clang's generated code makes these calls.

void* __hipRegisterFatBinary(void* wrapper) {
  void* module;
  GO(registerBundle, (void**, void*), &module, wrapper);
  return module;
}

void __hipUnregisterFatBinary(void* module) {
  if (!is_forked_child()) GO(unloadModule, (void*), module);
}

FORWARD(__hipRegisterFunction, (void* module, void* stub, char* unused, char* name),
        registerKernel, (void*, void*, char*), module, stub, name)
FORWARD(__hipRegisterVar, (void* module, void* shadow, char* unused, char* name),
        registerVariable, (void*, void*, char*), module, shadow, name)

// The arguments of a launch can hold another launch, so the configurations form a stack.
enum { kMaxNestedLaunches = 16 };
static _Thread_local struct configuration {
  dim3 grid, block;
  size_t lds;
  void* stream;
} configurations[kMaxNestedLaunches];
static _Thread_local int depth;

int __hipPushCallConfiguration(dim3 grid, dim3 block, size_t lds, void* stream) {
  if (depth == kMaxNestedLaunches) fail("too many launches are nested", "");
  configurations[depth++] = (struct configuration){grid, block, lds, stream};
  return kSuccess;
}

int __hipPopCallConfiguration(dim3* grid, dim3* block, size_t* lds, void** stream) {
  if (depth == 0) fail("a kernel's stub was called with no launch configuration", "");
  struct configuration top = configurations[--depth];
  *grid = top.grid;
  *block = top.block;
  *lds = top.lds;
  *stream = top.stream;
  return kSuccess;
}

FORWARD(hipLaunchKernel, (void* stub, dim3 grid, dim3 block, void** arguments, size_t lds),
        launchRegistered, (void*, dim3*, dim3*, size_t, void**), stub, &grid, &block, lds, arguments)

// These calls load code objects by hand.

FORWARD(hipModuleLoad, (void** module, char* path), loadFile, (void**, char*), module, path)
FORWARD(hipModuleLoadData, (void** module, void* image), loadImage, (void**, void*), module, image)
FORWARD(hipModuleUnload, (void* module), unloadModule, (void*), module)
FORWARD(hipModuleGetFunction, (void** kernel, void* module, char* name),
        moduleKernel, (void**, void*, char*), kernel, module, name)
FORWARD(hipModuleGetGlobal, (void** address, size_t* size, void* module, char* name),
        moduleVariable, (void**, size_t*, void*, char*), address, size, module, name)

int hipModuleLaunchKernel(void* kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                          unsigned block_y, unsigned block_z, unsigned lds, void* stream, void** arguments, void** extra) {
  dim3 grid = {grid_x, grid_y, grid_z}, block = {block_x, block_y, block_z};
  GO(launchLoaded, (void*, dim3*, dim3*, size_t, void**, void**), kernel, &grid, &block, lds, arguments, extra);
  return kSuccess;
}

// These calls manage memory. As in HIP, the addresses decide the direction of a copy.

FORWARD(hipMalloc, (void** address, size_t size), allocate, (void**, size_t), address, size)
FORWARD(hipHostMalloc, (void** address, size_t size), allocateOnHost, (void**, size_t), address, size)
FORWARD(hipMallocManaged, (void** address, size_t size), allocateOnHost, (void**, size_t), address, size)
FORWARD(hipFree, (void* address), release, (void*), address)
FORWARD(hipHostFree, (void* address), release, (void*), address)
FORWARD(hipMemset, (void* to, int value, size_t size), fill, (void*, int, size_t), to, value, size)
FORWARD(hipMemsetAsync, (void* to, int value, size_t size), fill, (void*, int, size_t), to, value, size)
FORWARD(hipMemcpy, (void* to, void* from, size_t size), copyMemory, (void*, void*, size_t), to, from, size)
FORWARD(hipMemcpyAsync, (void* to, void* from, size_t size), copyMemory, (void*, void*, size_t), to, from, size)
FORWARD(hipMemcpyHtoD, (void* to, void* from, size_t size), copyMemory, (void*, void*, size_t), to, from, size)
FORWARD(hipMemcpyDtoH, (void* to, void* from, size_t size), copyMemory, (void*, void*, size_t), to, from, size)

static void* variable_range(void* shadow, size_t offset, size_t size) {
  void* address;
  GO(variableRange, (void**, void*, size_t, size_t), &address, shadow, offset, size);
  return address;
}

int hipGetSymbolAddress(void** address, void* shadow) {
  *address = variable_range(shadow, 0, 0);
  return kSuccess;
}

int hipMemcpyToSymbol(void* shadow, void* from, size_t size, size_t offset) {
  return hipMemcpy(variable_range(shadow, offset, size), from, size);
}

int hipMemcpyFromSymbol(void* to, void* shadow, size_t size, size_t offset) {
  return hipMemcpy(to, variable_range(shadow, offset, size), size);
}

// There is one device. Each call does its work before it returns, so streams have nothing to order.

int hipGetDeviceCount(int* count) {
  *count = 1;
  return kSuccess;
}

int hipGetDevice(int* device) {
  *device = 0;
  return kSuccess;
}

int hipSetDevice(int device) {
  if (device != 0) fail("hipSetDevice: the only device is 0", "");
  return kSuccess;
}

int hipStreamCreate(void** stream) {
  static char the_stream;
  *stream = &the_stream;
  return kSuccess;
}

int hipStreamCreateWithFlags(void** stream) { return hipStreamCreate(stream); }

// An event is over at once, and no time passes.
int hipEventCreate(void** event) { return hipStreamCreate(event); }
int hipEventCreateWithFlags(void** event) { return hipStreamCreate(event); }
int hipEventRecord(void) { return kSuccess; }
int hipEventSynchronize(void) { return kSuccess; }
int hipEventDestroy(void) { return kSuccess; }
int hipStreamWaitEvent(void) { return kSuccess; }

int hipEventElapsedTime(float* milliseconds) {
  *milliseconds = 0;
  return kSuccess;
}

// The device describes itself as HIP describes a gfx90a. These are the first members of HIP 5's hipDeviceProp_t.
int hipGetDeviceProperties(void* properties) {
  struct {
    char name[256];
    size_t memory, lds;
    int registers, lanes, block_size, block[3], grid[3], clock, memory_clock, bus_width;
    size_t constant_memory;
    int major, minor, compute_units;
  } gfx90a = {"Simulated gfx90a", 1 << 30, 1 << 16, 1 << 16, 64, 1024, {1024, 1024, 1024}, {INT_MAX, INT_MAX, INT_MAX}, 0, 0, 0, INT_MAX, 9, 0, 1};
  memcpy(properties, &gfx90a, sizeof gfx90a);
  return kSuccess;
}

// The same from HIP 6 on, which has another structure. The name of the architecture is left empty.
int hipGetDevicePropertiesR0600(void* properties) {
  struct {
    char name[256], identity[32];
    size_t memory, lds;
    int registers, lanes;
    size_t pitch;
    int block_size, block[3], grid[3], clock;
    size_t constant_memory;
    int major, minor;
    char others[1104];
  } gfx90a = {"Simulated gfx90a", "", 1 << 30, 1 << 16, 1 << 16, 64, INT_MAX, 1024, {1024, 1024, 1024}, {INT_MAX, INT_MAX, INT_MAX}, 0, INT_MAX, 9, 0, ""};
  memcpy(properties, &gfx90a, sizeof gfx90a);
  return kSuccess;
}

int hipDeviceGetAttribute(int* value, int attribute) {
  enum { kMajor = 23, kBlockSize = 56, kMinor = 61, kComputeUnits = 63, kLDS = 74, kWarpSize = 87 };
  const int known[][2] = {{kMajor, 9}, {kBlockSize, 1024}, {kMinor, 0}, {kComputeUnits, 1}, {kLDS, 1 << 16}, {kWarpSize, 64}};
  for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
    if (known[i][0] == attribute) return *value = known[i][1], kSuccess;
  }
  fail("hipDeviceGetAttribute: the simulator does not know this attribute", "");
}

int hipDeviceReset(void) { return kSuccess; }
int hipInit(void) { return kSuccess; }
int hipStreamDestroy(void) { return kSuccess; }
int hipStreamSynchronize(void) { return kSuccess; }
int hipDeviceSynchronize(void) { return kSuccess; }
int hipGetLastError(void) { return kSuccess; }
int hipPeekAtLastError(void) { return kSuccess; }

const char* hipGetErrorString(int error) {
  if (error != kSuccess) fail("hipGetErrorString: the simulator knows no error but hipSuccess", "");
  return "no error";
}
