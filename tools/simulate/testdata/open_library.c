// Usage: open_library LIBRARY. It opens second.hip's library twice, and is not linked to HIP itself.
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char** argv) {
  for (int round = 0; round < 2; round++) {
    void* library = dlopen(argv[1], RTLD_NOW);
    if (!library) {
      puts(dlerror());
      return 1;
    }
    // Through the library's handle, dlsym finds the real libamdhip64 rather than a preloaded one.
    int (*allocate)(int**, size_t) = dlsym(library, "hipMalloc");
    int (*copy)(int*, int*, size_t) = dlsym(library, "hipMemcpyDtoH");
    void (*launch)(int*) = dlsym(library, "_Z16LaunchSecondSamePi");
    int *out, result = 0;
    allocate(&out, sizeof result);
    launch(out);
    copy(&result, out, sizeof result);
    printf("opened library gives %d\n", result);
    // HIP 6 stays loaded: with or without a simulator, its LLVM aborts when it is loaded again.
    dlopen("libamdhip64.so.6", RTLD_NOW | RTLD_NOLOAD);
    dlclose(library);
  }
}
