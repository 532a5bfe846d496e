// Usage: load_module FILE KERNEL. It launches the kernel of module.hip in both of HIP's ways.
#include <hip/hip_runtime_api.h>
#include <stdio.h>

int main(int, char** argv) {
  hipModule_t module;
  hipFunction_t kernel;
  (void)hipModuleLoad(&module, argv[1]);
  (void)hipModuleGetFunction(&kernel, module, argv[2]);

  // A second copy, loaded from memory, has variables of its own.
  static char image[1 << 20];
  hipModule_t copy;
  if (fread(image, 1, sizeof image, fopen(argv[1], "rb")) == 0) return 1;
  (void)hipModuleLoadData(&copy, image);

  struct {
    int* out;
    int factor;
  } arguments = {nullptr, 7};
  (void)hipHostMalloc(&arguments.out, 4 * sizeof(int));
  void* list[] = {&arguments.out, &arguments.factor};
  (void)hipModuleLaunchKernel(kernel, 1, 1, 1, 4, 1, 1, 0, nullptr, list, nullptr);
  (void)hipDeviceSynchronize();
  printf("module gives %d", arguments.out[3]);

  hipDeviceptr_t bias;
  size_t size;
  int hundred = 100;
  (void)hipModuleGetGlobal(&bias, &size, module, "bias");
  (void)hipMemcpyHtoD(bias, &hundred, size);
  size = sizeof arguments;
  void* extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &arguments, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size, HIP_LAUNCH_PARAM_END};
  (void)hipModuleLaunchKernel(kernel, 1, 1, 1, 4, 1, 1, 0, nullptr, nullptr, extra);
  (void)hipDeviceSynchronize();
  printf(" and %d\n", arguments.out[3]);

  (void)hipModuleGetFunction(&kernel, copy, argv[2]);
  (void)hipModuleLaunchKernel(kernel, 1, 1, 1, 4, 1, 1, 0, nullptr, list, nullptr);
  (void)hipDeviceSynchronize();
  printf("its copy gives %d\n", arguments.out[3]);
  (void)hipHostFree(arguments.out);
  return hipModuleUnload(module);
}
