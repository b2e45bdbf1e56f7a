// A function for another module to call.
extern "C" __device__ int five()
{
    return 5;
}
