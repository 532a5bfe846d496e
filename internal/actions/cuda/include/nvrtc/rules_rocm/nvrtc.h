// The calls of NVRTC that are more than another name for one of hipRTC's.
#include <stdlib.h>
#include <string.h>

// The program starts with CUDA's device functions, so its warps have 32 lanes too.
static inline hiprtcResult nvrtcCreateProgram(hiprtcProgram* program, const char* source, const char* name, int count, const char* const* headers,
                                              const char* const* header_names) {
  static const char prelude[] = RULES_ROCM_NVRTC_PRELUDE "\n#line 1\n";
  char* whole = source ? (char*)malloc(sizeof prelude + strlen(source)) : NULL;
  if (!whole) return source ? HIPRTC_ERROR_OUT_OF_MEMORY : HIPRTC_ERROR_INVALID_INPUT;
  hiprtcResult result = hiprtcCreateProgram(program, strcat(strcpy(whole, prelude), source), name, count, (const char**)headers, (const char**)header_names);
  free(whole);
  return result;
}

// An option that names one of NVIDIA's GPUs is left out, and hipRTC then compiles for the current device.
static inline hiprtcResult nvrtcCompileProgram(hiprtcProgram program, int count, const char* const* options) {
  const char** kept = (const char**)malloc(((size_t)count + 1) * sizeof *kept);
  int kept_count = 0;
  if (!kept) return HIPRTC_ERROR_OUT_OF_MEMORY;
  for (int i = 0; i < count; i++) {
    int names_gpu = strstr(options[i], "arch") && (strstr(options[i], "=sm_") || strstr(options[i], "=compute_"));
    if (!names_gpu && !strstr(options[i], "-default-device") && !strstr(options[i], "-as-default-execution-space")) kept[kept_count++] = options[i];
  }
  hiprtcResult result = hiprtcCompileProgram(program, kept_count, kept);
  free(kept);
  return result;
}
