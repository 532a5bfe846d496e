#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>

[[noreturn]] static void Fail(const std::string& message) {
  std::puts(message.c_str());
  std::exit(1);
}

static void Check(hipError_t status) {
  if (status != hipSuccess) Fail(hipGetErrorString(status));
}

static void Check(hiprtcResult status) {
  if (status != HIPRTC_SUCCESS) Fail(hiprtcGetErrorString(status));
}

// Returns the code object of a source for one target.
static std::string Compile(const char* path, const std::string& target) {
  std::stringstream source;
  if (!(source << std::ifstream(path).rdbuf())) Fail(std::string("Cannot read ") + path);

  hiprtcProgram program;
  Check(hiprtcCreateProgram(&program, source.str().c_str(), "fill.hip", 0, nullptr, nullptr));
  const std::string architecture = "--gpu-architecture=" + target;
  const char* options[] = {architecture.c_str(), "-O3", "-DSTEP=5"};
  size_t size = 0;
  if (hiprtcCompileProgram(program, 3, options) != HIPRTC_SUCCESS) {
    Check(hiprtcGetProgramLogSize(program, &size));
    std::string log(size + 1, '\0');
    Check(hiprtcGetProgramLog(program, &log[0]));
    Fail("The kernel does not compile.\n" + log);
  }
  Check(hiprtcGetCodeSize(program, &size));
  std::string code(size, '\0');
  Check(hiprtcGetCode(program, &code[0]));
  Check(hiprtcDestroyProgram(&program));
  return code;
}

static std::string TargetOfGpu() {
  hipDeviceProp_t properties;
  Check(hipGetDeviceProperties(&properties, 0));
  return properties.gcnArchName;
}

int main(int argc, char** argv) {
  if (argc != 2 && argc != 3) Fail("Usage: main SOURCE [TARGET]");
  int devices = 0;
  const bool has_gpu = hipGetDeviceCount(&devices) == hipSuccess && devices > 0;
  std::string code;
  if (has_gpu || argc == 3) {
    const std::string target = argc == 3 ? argv[2] : TargetOfGpu();
    code = Compile(argv[1], target);
    std::printf("Compiled %zu bytes for %s.\n", code.size(), target.c_str());
  }
  if (!has_gpu) {
    std::puts("There is no GPU to run on.");
    return 0;
  }

  hipModule_t module;
  hipFunction_t fill;
  Check(hipModuleLoadData(&module, code.data()));
  Check(hipModuleGetFunction(&fill, module, "Fill"));

  int values[3];
  void* on_device = nullptr;
  void* arguments[] = {&on_device};
  Check(hipMalloc(&on_device, sizeof values));
  Check(hipModuleLaunchKernel(fill, 1, 1, 1, 3, 1, 1, 0, nullptr, arguments, nullptr));
  Check(hipMemcpy(values, on_device, sizeof values, hipMemcpyDeviceToHost));
  Check(hipFree(on_device));
  Check(hipModuleUnload(module));

  std::printf("%d %d %d\n", values[0], values[1], values[2]);
  if (values[0] != 0 || values[1] != 5 || values[2] != 10) Fail("That is wrong: it should be 0 5 10.");
}
