#include <hip/hip_runtime_api.h>

#include <cstdio>
#include <cstdlib>

static void Check(hipError_t status) {
  if (status != hipSuccess) {
    std::puts(hipGetErrorString(status));
    std::exit(1);
  }
}

int main(int argc, char** argv) {
  if (argc != 2) {
    std::puts("Usage: main FILE.hsaco");
    return 2;
  }
  int devices = 0;
  if (hipGetDeviceCount(&devices) != hipSuccess || devices == 0) {
    std::puts("There is no GPU to run on.");
    return 0;
  }

  // The runtime takes the code for this GPU from the bundle.
  hipModule_t module;
  hipFunction_t scale;
  Check(hipModuleLoad(&module, argv[1]));
  Check(hipModuleGetFunction(&scale, module, "Scale"));

  int values[] = {1, 2, 3}, factor = 7;
  void* on_device = nullptr;
  void* arguments[] = {&on_device, &factor};
  Check(hipMalloc(&on_device, sizeof values));
  Check(hipMemcpy(on_device, values, sizeof values, hipMemcpyHostToDevice));
  Check(hipModuleLaunchKernel(scale, 1, 1, 1, 3, 1, 1, 0, nullptr, arguments, nullptr));
  Check(hipMemcpy(values, on_device, sizeof values, hipMemcpyDeviceToHost));
  Check(hipFree(on_device));
  Check(hipModuleUnload(module));

  std::printf("%d %d %d\n", values[0], values[1], values[2]);
  if (values[0] != 7 || values[1] != 14 || values[2] != 21) {
    std::puts("That is wrong: it should be 7 14 21.");
    return 1;
  }
}
