// The runtime's API, for host code that is parsed and never compiled. Included once for each vendor's prefix.
// So the functions take any arguments, and the constants have no particular values.

enum __RG_API(Error) {
  __RG_API(Success), __RG_API(ErrorInvalidValue), __RG_API(ErrorMemoryAllocation), __RG_API(ErrorOutOfMemory),
  __RG_API(ErrorNotReady), __RG_API(ErrorInvalidDevice), __RG_API(ErrorNoDevice), __RG_API(ErrorNotSupported),
  __RG_API(ErrorInvalidConfiguration), __RG_API(ErrorLaunchFailure), __RG_API(ErrorIllegalAddress),
  __RG_API(ErrorPeerAccessAlreadyEnabled), __RG_API(ErrorInsufficientDriver), __RG_API(ErrorAssert), __RG_API(ErrorUnknown)
};
typedef __RG_API(Error) __RG_API(Error_t);

enum __RG_API(MemcpyKind) {
  __RG_API(MemcpyHostToHost), __RG_API(MemcpyHostToDevice), __RG_API(MemcpyDeviceToHost),
  __RG_API(MemcpyDeviceToDevice), __RG_API(MemcpyDefault)
};

enum {
  __RG_API(HostAllocDefault), __RG_API(HostAllocPortable), __RG_API(HostAllocMapped), __RG_API(HostAllocWriteCombined),
  __RG_API(HostMallocDefault), __RG_API(HostMallocPortable), __RG_API(HostMallocMapped), __RG_API(HostMallocWriteCombined),
  __RG_API(HostMallocCoherent), __RG_API(HostMallocNonCoherent), __RG_API(HostMallocNumaUser),
  __RG_API(HostRegisterDefault), __RG_API(HostRegisterPortable), __RG_API(HostRegisterMapped),
  __RG_API(MemAttachGlobal), __RG_API(MemAttachHost), __RG_API(MemAttachSingle), __RG_API(CpuDeviceId),
  __RG_API(MemAdviseSetReadMostly), __RG_API(MemAdviseUnsetReadMostly), __RG_API(MemAdviseSetPreferredLocation),
  __RG_API(MemAdviseSetAccessedBy), __RG_API(MemAdviseSetCoarseGrain),
  __RG_API(StreamDefault), __RG_API(StreamNonBlocking), __RG_API(StreamCaptureModeGlobal),
  __RG_API(StreamCaptureModeThreadLocal), __RG_API(StreamCaptureModeRelaxed),
  __RG_API(EventDefault), __RG_API(EventBlockingSync), __RG_API(EventDisableTiming),
  __RG_API(DeviceMapHost), __RG_API(DeviceScheduleAuto), __RG_API(DeviceScheduleSpin), __RG_API(DeviceScheduleYield),
  __RG_API(DeviceScheduleBlockingSync), __RG_API(ComputeModeDefault), __RG_API(ComputeModeProhibited),
  __RG_API(FuncCachePreferNone), __RG_API(FuncCachePreferShared), __RG_API(FuncCachePreferL1), __RG_API(FuncCachePreferEqual),
  __RG_API(FuncAttributeMaxDynamicSharedMemorySize), __RG_API(FuncAttributePreferredSharedMemoryCarveout),
  __RG_API(SharedMemBankSizeDefault), __RG_API(SharedMemBankSizeFourByte), __RG_API(SharedMemBankSizeEightByte),
  __RG_API(LimitStackSize), __RG_API(LimitPrintfFifoSize), __RG_API(LimitMallocHeapSize)
};

#define __RG_ATTRIBUTE(name) __RG_API(DevAttr##name), __RG_API(DeviceAttribute##name)
enum __RG_API(DeviceAttr) {
  __RG_ATTRIBUTE(MaxThreadsPerBlock), __RG_ATTRIBUTE(MaxThreadsPerMultiProcessor), __RG_ATTRIBUTE(WarpSize),
  __RG_ATTRIBUTE(MultiProcessorCount), __RG_ATTRIBUTE(MultiprocessorCount), __RG_ATTRIBUTE(MaxSharedMemoryPerBlock),
  __RG_ATTRIBUTE(MaxSharedMemoryPerBlockOptin), __RG_ATTRIBUTE(MaxSharedMemoryPerMultiprocessor),
  __RG_ATTRIBUTE(MaxRegistersPerBlock), __RG_ATTRIBUTE(ClockRate), __RG_ATTRIBUTE(MemoryClockRate),
  __RG_ATTRIBUTE(MemoryBusWidth), __RG_ATTRIBUTE(GlobalMemoryBusWidth), __RG_ATTRIBUTE(L2CacheSize),
  __RG_ATTRIBUTE(ComputeCapabilityMajor), __RG_ATTRIBUTE(ComputeCapabilityMinor), __RG_ATTRIBUTE(CooperativeLaunch),
  __RG_ATTRIBUTE(ManagedMemory), __RG_ATTRIBUTE(ConcurrentManagedAccess), __RG_ATTRIBUTE(PageableMemoryAccess),
  __RG_ATTRIBUTE(MaxGridDimX), __RG_ATTRIBUTE(MaxBlockDimX)
};
typedef __RG_API(DeviceAttr) __RG_API(DeviceAttribute_t);

// ROCm's names for what streams and events point to, in case a kernel takes one.
typedef struct ihipStream_t* __RG_API(Stream_t);
typedef struct ihipEvent_t* __RG_API(Event_t);
typedef struct ihipGraph* __RG_API(Graph_t);
typedef struct hipGraphExec* __RG_API(GraphExec_t);
typedef struct hipGraphNode* __RG_API(GraphNode_t);
typedef struct ihipModule_t* __RG_API(Module_t);
typedef struct ihipModuleSymbol_t* __RG_API(Function_t);
typedef void* __RG_API(Deviceptr_t);
typedef int __RG_API(Device_t);
static constexpr __RG_API(Stream_t) __RG_API(StreamPerThread) = nullptr, __RG_API(StreamLegacy) = nullptr;

typedef struct __RG_API(DeviceProp) {
  char name[256], gcnArchName[256];
  size_t totalGlobalMem, totalConstMem, sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor,
      maxSharedMemoryPerMultiProcessor, memPitch, textureAlignment;
  int major, minor, gcnArch, warpSize, multiProcessorCount, regsPerBlock, regsPerMultiprocessor, maxThreadsPerBlock,
      maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor, maxThreadsDim[3], maxGridSize[3], clockRate,
      memoryClockRate, memoryBusWidth, l2CacheSize, computeMode, concurrentKernels, asyncEngineCount, deviceOverlap,
      integrated, canMapHostMemory, unifiedAddressing, managedMemory, concurrentManagedAccess, pageableMemoryAccess,
      cooperativeLaunch, kernelExecTimeoutEnabled, ECCEnabled, isMultiGpuBoard, pciBusID, pciDeviceID, pciDomainID;
} __RG_API(DeviceProp_t);

struct __RG_API(FuncAttributes) {
  size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs, maxDynamicSharedSizeBytes, ptxVersion, binaryVersion;
};

const char* __RG_API(GetErrorString)(int);
const char* __RG_API(GetErrorName)(int);

#define __RG_CALL(name) template <class... Any> __RG_API(Error) __RG_API(name)(Any&&...) { return {}; }
__RG_CALL(GetLastError) __RG_CALL(PeekAtLastError) __RG_CALL(Init) __RG_CALL(DriverGetVersion) __RG_CALL(RuntimeGetVersion)
__RG_CALL(GetDevice) __RG_CALL(SetDevice) __RG_CALL(GetDeviceCount) __RG_CALL(GetDeviceProperties) __RG_CALL(ChooseDevice)
__RG_CALL(SetDeviceFlags) __RG_CALL(DeviceSynchronize) __RG_CALL(ThreadSynchronize) __RG_CALL(DeviceReset) __RG_CALL(ThreadExit)
__RG_CALL(DeviceGet) __RG_CALL(DeviceGetName) __RG_CALL(DeviceGetAttribute) __RG_CALL(DeviceGetPCIBusId)
__RG_CALL(DeviceGetLimit) __RG_CALL(DeviceSetLimit) __RG_CALL(DeviceSetCacheConfig) __RG_CALL(DeviceSetSharedMemConfig)
__RG_CALL(DeviceCanAccessPeer) __RG_CALL(DeviceEnablePeerAccess) __RG_CALL(DeviceDisablePeerAccess)
__RG_CALL(DeviceGetStreamPriorityRange) __RG_CALL(ProfilerStart) __RG_CALL(ProfilerStop)
__RG_CALL(Malloc) __RG_CALL(MallocAsync) __RG_CALL(MallocManaged) __RG_CALL(MallocPitch) __RG_CALL(MallocHost)
__RG_CALL(HostAlloc) __RG_CALL(HostMalloc) __RG_CALL(Free) __RG_CALL(FreeAsync) __RG_CALL(FreeHost) __RG_CALL(HostFree)
__RG_CALL(HostRegister) __RG_CALL(HostUnregister) __RG_CALL(HostGetDevicePointer) __RG_CALL(GetSymbolAddress)
__RG_CALL(MemGetInfo) __RG_CALL(MemAdvise) __RG_CALL(MemPrefetchAsync)
__RG_CALL(Memcpy) __RG_CALL(MemcpyAsync) __RG_CALL(MemcpyWithStream) __RG_CALL(Memcpy2D) __RG_CALL(Memcpy2DAsync)
__RG_CALL(MemcpyHtoD) __RG_CALL(MemcpyDtoH) __RG_CALL(MemcpyDtoD) __RG_CALL(MemcpyPeer) __RG_CALL(MemcpyPeerAsync)
__RG_CALL(MemcpyToSymbol) __RG_CALL(MemcpyToSymbolAsync) __RG_CALL(MemcpyFromSymbol) __RG_CALL(MemcpyFromSymbolAsync)
__RG_CALL(Memset) __RG_CALL(MemsetAsync) __RG_CALL(Memset2D) __RG_CALL(MemsetD32)
__RG_CALL(StreamCreate) __RG_CALL(StreamCreateWithFlags) __RG_CALL(StreamCreateWithPriority) __RG_CALL(StreamDestroy)
__RG_CALL(StreamSynchronize) __RG_CALL(StreamQuery) __RG_CALL(StreamWaitEvent) __RG_CALL(StreamAddCallback)
__RG_CALL(StreamAttachMemAsync) __RG_CALL(StreamBeginCapture) __RG_CALL(StreamEndCapture) __RG_CALL(LaunchHostFunc)
__RG_CALL(EventCreate) __RG_CALL(EventCreateWithFlags) __RG_CALL(EventDestroy) __RG_CALL(EventRecord)
__RG_CALL(EventSynchronize) __RG_CALL(EventQuery) __RG_CALL(EventElapsedTime)
__RG_CALL(GraphCreate) __RG_CALL(GraphInstantiate) __RG_CALL(GraphLaunch) __RG_CALL(GraphGetNodes) __RG_CALL(GraphDestroy)
__RG_CALL(GraphExecDestroy) __RG_CALL(FuncGetAttributes) __RG_CALL(FuncSetAttribute) __RG_CALL(FuncSetCacheConfig)
__RG_CALL(OccupancyMaxActiveBlocksPerMultiprocessor) __RG_CALL(OccupancyMaxPotentialBlockSize)
__RG_CALL(LaunchCooperativeKernel) __RG_CALL(ModuleLoad) __RG_CALL(ModuleLoadData) __RG_CALL(ModuleUnload)
__RG_CALL(ModuleGetFunction) __RG_CALL(ModuleLaunchKernel)
