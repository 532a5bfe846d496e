package cuda

// apiSources hold the names of HIP's runtime, which serves for CUDA's runtime and for its driver.
var apiSources = words("hip/hip_runtime_api.h hip/*_types.h hip/*channel_descriptor.h hip/amd_detail/*channel_descriptor.h hip/amd_detail/*_types.h")

func runtimeHeaders() []header {
	return []header{{
		names: words("cuda_runtime.h cuda_runtime_api.h builtin_types.h channel_descriptor.h cuda_profiler_api.h cuda_texture_types.h device_functions.h " +
			"device_launch_parameters.h device_types.h driver_functions.h driver_types.h host_defines.h library_types.h math_functions.h " +
			"surface_functions.h surface_types.h texture_fetch_functions.h texture_types.h vector_functions.h vector_types.h device_atomic_functions.h"),
		uses: words("rules_rocm/config.h"), reads: words("hip/hip_runtime.h"),
		defines: words("__CUDA_RUNTIME_H__ __CUDA_RUNTIME_API_H__ __DRIVER_TYPES_H__ CUDART_VERSION=12000"),
		sources: apiSources, written: "rules_rocm/runtime.h",
		rules: []rule{
			{from: `hipDeviceAttribute([A-Z]\w+)`, to: "cudaDevAttr$1"},
			{from: `hipHostMalloc([A-Z]\w+)`, to: "cudaHostAlloc$1"},
			{from: `(make_)?hip([A-Z]\w+)`, to: "${1}cuda$2"},
			{from: `HIP_([RC]_\d\w+|IPC_HANDLE_SIZE)`, to: "CUDA_$1"},
		},
		exceptions: map[string]string{
			"cudaDataType_t": "hipDataType", "cudaDeviceAttr": "hipDeviceAttribute_t", "cudaFuncCache": "hipFuncCache_t", "cudaLimit": "hipLimit_t",
			"cudaPointerAttributes": "hipPointerAttribute_t", "cudaUUID_t": "hipUUID", "libraryPropertyType": "hipLibraryPropertyType",
			"cudaHostAlloc": "hipHostMalloc", "cudaFreeHost": "hipHostFree", "cudaDeviceBlockingSync": "hipDeviceScheduleBlockingSync",
			"cudaThreadSynchronize": "hipDeviceSynchronize", "cudaThreadExit": "hipDeviceReset", "cudaThreadSetLimit": "hipDeviceSetLimit",
			"cudaThreadGetCacheConfig": "hipDeviceGetCacheConfig", "cudaThreadSetCacheConfig": "hipDeviceSetCacheConfig",

			"cudaErrorCudartUnloading": "hipErrorDeinitialized", "cudaErrorDeviceUninitialized": "hipErrorInvalidContext",
			"cudaErrorECCUncorrectable": "hipErrorECCNotCorrectable", "cudaErrorInvalidKernelImage": "hipErrorInvalidImage",
			"cudaErrorInvalidPtx": "hipErrorInvalidKernelFile", "cudaErrorLaunchTimeout": "hipErrorLaunchTimeOut",
			"cudaErrorNoKernelImageForDevice": "hipErrorNoBinaryForGpu", "cudaErrorSymbolNotFound": "hipErrorNotFound",
			"cudaErrorUnmapBufferObjectFailed": "hipErrorUnmapFailed",

			"cudaDevAttrMultiProcessorCount": "hipDeviceAttributeMultiprocessorCount", "cudaDevAttrGlobalMemoryBusWidth": "hipDeviceAttributeMemoryBusWidth",
			"cudaDevAttrGpuOverlap": "hipDeviceAttributeAsyncEngineCount", "cudaDevAttrMaxBlocksPerMultiprocessor": "hipDeviceAttributeMaxBlocksPerMultiProcessor",
			"cudaDevAttrMaxSharedMemoryPerBlockOptin": "hipDeviceAttributeSharedMemPerBlockOptin", "cudaDevAttrPciDomainId": "hipDeviceAttributePciDomainID",
		},
	}, {
		names: words("cuda.h"), uses: words("cuda_runtime.h"), defines: words("__cuda_cuda_h__ CUDA_VERSION=12000"),
		sources: apiSources, written: "rules_rocm/driver.h", isDriver: true,
		rules: []rule{
			{from: `hipDrv(\w+)`, to: "cu$1"},
			{from: `hipModule(Launch\w+|Occupancy\w+)`, to: "cu$1"},
			// Other calls have the runtime's parameters, such as a kernel's address in place of a CUfunction.
			{from: `hip(Init|FuncGetAttribute|Array\w*(?:Create|Destroy|Descriptor)|Mem(?:cpy[ADH]to|setD|[A-Z])\w*|` +
				`(?:Ctx|Device|Event|Graph|Ipc|Link|Module|Pointer|Stream|TexObject|TexRef)[A-Z][A-Za-z0-9]*)`, to: "cu$1"},
			{from: `hip(Device|Module|Function|Stream|Event|Array|Deviceptr|Graph[A-Za-z]*|Ipc[A-Za-z]*|LinkState|MemGeneric[A-Za-z]*)_t`, to: "CU$1", shape: lowerFirst},
			{from: `hip(Mem(?:AllocationProp|AccessDesc|Location|AllocationHandleType))`, to: "CU$1", shape: lowerFirst},
			{from: `hipError([A-Z]\w+)`, to: "CUDA_ERROR_$1", shape: snakeCase},
			{from: `hipDeviceSchedule([A-Z]\w+)`, to: "CU_CTX_SCHED_$1", shape: snakeCase},
			{from: `hipHostMalloc(Portable|WriteCombined)`, to: "CU_MEMHOSTALLOC_$1", shape: snakeCase},
			{from: `hipJitOption([A-Z]\w+)`, to: "CU_JIT_$1", shape: snakeCase},
			{from: `hipMemAllocationGranularity(Minimum|Recommended)`, to: "CU_MEM_ALLOC_GRANULARITY_$1", shape: snakeCase},
			{from: `hip((?:AccessProperty|GraphNodeType|StreamCaptureStatus|ExternalMemoryHandleType|ExternalSemaphoreHandleType)[A-Z]\w+)`, to: "CU_$1", shape: snakeCase},
			{from: `hipArray(Layered|Cubemap|TextureGather)`, to: "CUDA_ARRAY3D_$1", shape: snakeCase},
			{from: `hipMemoryType([A-Z]\w+)`, to: "CU_MEMORYTYPE_$1", shape: snakeCase},
			{from: `hip((?:DeviceAttribute|ComputeMode|Limit|FuncCachePrefer|Mem(?:Attach|AccessFlags|\w+Type)|StreamCaptureMode)[A-Z]\w+|` +
				`(?:Event|Stream)(?:Default|NonBlocking|BlockingSync|DisableTiming|Interprocess))`, to: "CU_$1", shape: snakeCase},
			{from: `HIP_((?:AD_FORMAT|FUNC_ATTRIBUTE|LAUNCH_PARAM|POINTER_ATTRIBUTE|RES_VIEW_FORMAT|RESOURCE_TYPE|TR|TRS[AF])_\w+)`, to: "CU_$1"},
			{from: `HIP_(\w+_DESC(?:RIPTOR)?|MEMCPY3D)`, to: "CUDA_$1"},
		},
		exceptions: map[string]string{
			"CUDA_SUCCESS": "hipSuccess", "CUcontext": "hipCtx_t", "CUdevice_attribute": "hipDeviceAttribute_t",
			"CUfunction_attribute": "hipFunction_attribute", "CUjit_option": "hipJitOption", "CUarray_format": "hipArray_Format", "CUuuid": "hipUUID",
			"CUtexObject": "hipTextureObject_t", "CUsurfObject": "hipSurfaceObject_t", "CUmemorytype": "hipMemoryType", "CUDA_MEMCPY2D": "hip_Memcpy2D",
			"cuMemAlloc": "hipMalloc", "cuMemFree": "hipFree", "cuMemAllocManaged": "hipMallocManaged", "cuMemAllocAsync": "hipMallocAsync",
			"cuMemFreeAsync": "hipFreeAsync", "cuMemFreeHost": "hipHostFree", "cuMemHostAlloc": "hipHostMalloc", "cuMemHostRegister": "hipHostRegister",
			"cuMemHostUnregister": "hipHostUnregister", "cuMemHostGetDevicePointer": "hipHostGetDevicePointer", "cuMemcpy2D": "hipMemcpyParam2D",
			"cuMemcpy2DAsync": "hipMemcpyParam2DAsync", "cuDeviceGetCount": "hipGetDeviceCount", "cuEventCreate": "hipEventCreateWithFlags",
			"cuStreamCreate": "hipStreamCreateWithFlags", "cuLaunchHostFunc": "hipLaunchHostFunc", "cuModuleLoadFatBinary": "hipModuleLoadData",
			"CU_MEMHOSTALLOC_DEVICEMAP": "hipHostMallocMapped", "CU_CTX_MAP_HOST": "hipDeviceMapHost", "CUDA_ERROR_LAUNCH_FAILED": "hipErrorLaunchFailure",
			"CU_COMPUTEMODE_DEFAULT": "hipComputeModeDefault", "CU_COMPUTEMODE_PROHIBITED": "hipComputeModeProhibited",
			"CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH": "hipDeviceAttributeMemoryBusWidth", "CU_DEVICE_CPU": "hipCpuDeviceId",
			"CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN": "hipDeviceAttributeSharedMemPerBlockOptin", "CUDA_ERROR_INVALID_PTX": "hipErrorInvalidKernelFile",
			"CU_DEVICE_ATTRIBUTE_VIRTUAL_ADDRESS_MANAGEMENT_SUPPORTED": "hipDeviceAttributeVirtualMemoryManagementSupported",
		},
	}, {
		names: words("cuComplex.h"), uses: words("cuda_runtime.h"), reads: words("hip/hip_complex.h"), sources: words("hip/amd_detail/amd_hip_complex.h"),
		rules: []rule{{from: `(make_)?hip([A-Z]\w+)`, to: "${1}cu$2"}},
	}, {
		names: words("math_constants.h"), reads: words("hip/hip_math_constants.h"), sources: words("hip/hip_math_constants.h hip/amd_detail/*math_constants.h"),
		rules: []rule{{from: `HIP_(\w+)`, to: "CUDART_$1"}},
	}, {
		names: words("cuda_fp16.h cuda_fp16.hpp"), uses: words("cuda_runtime.h"), reads: words("hip/hip_fp16.h"), defines: words("__CUDA_FP16_H__"),
		written: "rules_rocm/fp16.h", sources: words("hip/amd_detail/*fp16*.h"), exceptions: map[string]string{"__nv_half": "__half", "__nv_half2": "__half2"},
	}, {
		names: words("cuda_bf16.h"), uses: words("cuda_fp16.h"), reads: words("hip/hip_bf16.h"), defines: words("__CUDA_BF16_H__"),
		written: "rules_rocm/bf16.h", sources: words("hip/amd_detail/amd_hip_bf16.h"),
		rules: []rule{{from: `__hip_(bfloat16\w*)`, to: "__nv_$1"}, {from: `__hip_(bfloat162?)`, to: "nv_$1"}},
	}, {
		names: words("cooperative_groups/scan.h"), uses: words("cooperative_groups/reduce.h"),
	}}
}

// absent maps some of what HIP lacks to a sentence for the user. Each is a name, or a header.
var absent = map[string]string{
	"cudaLaunchDevice":              dynamicParallelism,
	"cudaStreamTailLaunch":          dynamicParallelism,
	"cudaStreamFireAndForget":       dynamicParallelism,
	"__cluster_dims__":              "Clusters of blocks exist only on NVIDIA's GPUs. Use one block, or a cooperative launch",
	"__cvta_generic_to_shared":      "This makes an address for inline PTX. Use the pointer itself",
	"cudaGridDependencySynchronize": "Programmatic dependent launches exist only on NVIDIA's GPUs. Launch the kernels in one stream",
	"cudaBoundaryModeClamp":         surfaceBounds,
	"cudaBoundaryModeZero":          surfaceBounds,
	"cuda_pipeline.h":               asynchronousCopies,
	"cuda/pipeline":                 asynchronousCopies,
	"cuda/barrier":                  "The barriers of libcu++ need NVIDIA's GPUs. Use __syncthreads, or a cooperative group's sync",
	"cuda_awbarrier.h":              "These barriers need NVIDIA's GPUs. Use __syncthreads, or a cooperative group's sync",
	"cublas.h":                      "This is the first interface of cuBLAS, which hipBLAS does not have. Use cublas_v2.h",
}

const (
	dynamicParallelism = "A kernel on an AMD GPU cannot launch another. Launch it from the host"
	surfaceBounds      = "HIP has no choice of what an access outside a surface does. Check the coordinates in the kernel"
	asynchronousCopies = "Pipelines of copies need NVIDIA's GPUs. Use plain loads, or memcpy_async of cooperative groups"
)
