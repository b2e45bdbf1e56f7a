// Holds the library's own declarations of CUDA's ABI against CUDA's headers. The layouts are checked
// by compiling this; running it checks each device property against the attribute of that meaning.
#define dim3 warpsim_dim3 // the tag of ours is the name of CUDA's
#include "sim/api/abi.h"
#undef dim3
#include "sim/runtime/process/status.h"

#include <cstdio>
#include <cuda.h>

#define SAME_SIZE(Ours, Theirs) static_assert(sizeof(Ours) == sizeof(Theirs))
#define STARTS(Ours, Theirs) static_assert(sizeof(Ours) <= sizeof(Theirs))
#define SAME_FIELD(Ours, ours, Theirs, theirs)                                                     \
    static_assert(offsetof(Ours, ours) == offsetof(Theirs, theirs))
#define SAME_VALUE(ours, theirs) static_assert(int(ours) == int(theirs))

SAME_SIZE(Dim3, dim3);
SAME_SIZE(Extent, cudaExtent);
SAME_SIZE(ChannelFormat, cudaChannelFormatDesc);
SAME_SIZE(MemoryLocation, cudaMemLocation);
SAME_SIZE(PitchedPointer, cudaPitchedPtr);
SAME_SIZE(EdgeData, cudaGraphEdgeData);
SAME_SIZE(HostNode, cudaHostNodeParams);
SAME_SIZE(UpdateReport, cudaGraphExecUpdateResultInfo);

STARTS(Resource, cudaResourceDesc);
SAME_FIELD(Resource, width, cudaResourceDesc, res.linear.sizeInBytes);
SAME_FIELD(Resource, pitch, cudaResourceDesc, res.pitch2D.pitchInBytes);
SAME_SIZE(Sampling, cudaTextureDesc);
SAME_FIELD(Sampling, normalized_coordinates, cudaTextureDesc, normalizedCoords);
SAME_FIELD(Sampling, max_mip, cudaTextureDesc, maxMipmapLevelClamp);
STARTS(PointerAttributes, cudaPointerAttributes);
SAME_FIELD(PointerAttributes, host_pointer, cudaPointerAttributes, hostPointer);
SAME_SIZE(PoolProperties, cudaMemPoolProps);
SAME_FIELD(PoolProperties, location, cudaMemPoolProps, location);
SAME_SIZE(Copy3D, cudaMemcpy3DParms);
SAME_FIELD(Copy3D, to.memory, cudaMemcpy3DParms, dstPtr);
SAME_FIELD(Copy3D, direction, cudaMemcpy3DParms, kind);
SAME_FIELD(PeerCopy3D, extent, cudaMemcpy3DPeerParms, extent);
SAME_SIZE(FunctionAttributes, cudaFuncAttributes);
SAME_FIELD(FunctionAttributes, carveout, cudaFuncAttributes, preferredShmemCarveout);
SAME_FIELD(FunctionAttributes, large_clusters, cudaFuncAttributes, nonPortableClusterSizeAllowed);
SAME_SIZE(LaunchAttribute, cudaLaunchAttribute);
SAME_FIELD(LaunchAttribute, value, cudaLaunchAttribute, val);
SAME_FIELD(LaunchConfig, attribute_count, cudaLaunchConfig_t, numAttrs);
SAME_FIELD(LaunchConfig, dynamic_shared_bytes, CUlaunchConfig, sharedMemBytes);
SAME_FIELD(LaunchConfig, attribute_count, CUlaunchConfig, numAttrs);
SAME_SIZE(KernelNode, cudaKernelNodeParams);
SAME_FIELD(KernelNode, arguments, cudaKernelNodeParams, kernelParams);
SAME_SIZE(MemsetNode, cudaMemsetParams);
SAME_FIELD(MemsetNode, value_bytes, cudaMemsetParams, elementSize);
SAME_SIZE(AllocationNode, cudaMemAllocNodeParams);
SAME_FIELD(AllocationNode, size, cudaMemAllocNodeParams, bytesize);
STARTS(AnyNode, cudaGraphNodeParams);
SAME_FIELD(AnyNode, copy.parameters, cudaGraphNodeParams, memcpy.copyParams);
SAME_FIELD(Instantiation, result, cudaGraphInstantiateParams, result_out);

SAME_SIZE(DriverCopy2D, CUDA_MEMCPY2D);
SAME_FIELD(DriverCopy2D, to.array, CUDA_MEMCPY2D, dstArray);
SAME_SIZE(DriverCopy3D, CUDA_MEMCPY3D);
SAME_FIELD(DriverCopy3D, to.height, CUDA_MEMCPY3D, dstHeight);
SAME_SIZE(DriverArray2D, CUDA_ARRAY_DESCRIPTOR);
SAME_FIELD(DriverArray3D, flags, CUDA_ARRAY3D_DESCRIPTOR, Flags);
SAME_FIELD(DriverResource, pitch, CUDA_RESOURCE_DESC, res.pitch2D.pitchInBytes);
SAME_FIELD(DriverSampling, border, CUDA_TEXTURE_DESC, borderColor);

SAME_VALUE(PLACE_MANAGED, cudaMemoryTypeManaged);
SAME_VALUE(PLACE_ARRAY, CU_MEMORYTYPE_ARRAY);
SAME_VALUE(RESOURCE_PITCHED, cudaResourceTypePitch2D);
SAME_VALUE(LAUNCH_COOPERATIVE, cudaLaunchAttributeCooperative);
SAME_VALUE(LAUNCH_CLUSTER_SIZE, cudaLaunchAttributeClusterDimension);
SAME_VALUE(LAUNCH_PROGRAMMATIC_EVENT, cudaLaunchAttributeProgrammaticEvent);
SAME_VALUE(LAUNCH_PRIORITY, cudaLaunchAttributePriority);
SAME_VALUE(SAMPLE_SRGB, CU_TRSF_SRGB);

#define STATUS(id, code, runtime_name, ...) SAME_VALUE(STATUS_##id, runtime_name);
#define OTHER_STATUS(...)
#include "sim/runtime/process/status.def"

static int mismatches;

static void compare(const char *field, size_t property, int attribute)
{
    int value = -1;
    cudaDeviceGetAttribute(&value, (cudaDeviceAttr)attribute, 0);
    mismatches += property != (size_t)value;
    printf("%s %zu%s\n", field, property, property == (size_t)value ? "" : " MISMATCH");
}

int main()
{
    struct {
        cudaDeviceProp properties;
        int guard = 12345;
    } device;
    if (cudaGetDeviceProperties(&device.properties, 0) != cudaSuccess || device.guard != 12345)
        return 1;
    printf("%s, %zu MiB\n", device.properties.name, device.properties.totalGlobalMem >> 20);
#define PROPERTY(field, type, attribute, value) compare(#field, device.properties.field, attribute);
#if CUDART_VERSION >= 13000
#define OLD_PROPERTY(...)
#else
#define OLD_PROPERTY PROPERTY
#endif
#include "sim/runtime/attributes.def"
    return mismatches > 0;
}
